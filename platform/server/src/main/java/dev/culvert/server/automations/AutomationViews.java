package dev.culvert.server.automations;

import dev.culvert.objects.types.ObjectTypeDefinition;
import dev.culvert.objects.types.TypeLayout;
import dev.culvert.objects.types.TypeStates;
import dev.culvert.server.automations.definition.Automation;
import dev.culvert.server.automations.definition.AutomationDefinition;
import dev.culvert.server.automations.definition.Automations;
import dev.culvert.server.automations.definition.Effect;
import dev.culvert.server.automations.definition.Programs;
import dev.culvert.server.automations.runs.Activity;
import dev.culvert.store.access.Scope;
import dev.culvert.store.connectivity.EgressDefinition;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import java.time.Clock;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** Lists and shows automations, with what keeps each from working. */
public final class AutomationViews {
  private final Database database;
  private final TypeStates states;
  private final Programs programs;
  private final boolean canMail;
  private final Clock clock;

  public AutomationViews(
      Database database, TypeStates states, Programs programs, boolean canMail, Clock clock) {
    this.database = database;
    this.states = states;
    this.programs = programs;
    this.canMail = canMail;
    this.clock = clock;
  }

  public List<AutomationView> list(Scope scope) {
    return database.query(
        handle ->
            Automations.list(handle, scope.ontologyRid()).stream()
                .map(each -> of(handle, each))
                .toList());
  }

  public AutomationView show(Scope scope, String reference) {
    return database.query(handle -> of(handle, Automations.get(handle, scope, reference)));
  }

  AutomationView of(Handle handle, Automation automation) {
    Instant now = clock.instant();
    return AutomationView.of(
        automation, Activity.of(handle, automation.rid(), now), warnings(handle, automation), now);
  }

  private List<String> warnings(Handle handle, Automation automation) {
    AutomationDefinition definition = automation.definition();
    List<String> warnings = new ArrayList<>();
    if (definition.has(Effect.Email.class) && !canMail) {
      warnings.add("The platform has no mail server (serve --smtp), so its mail will fail.");
    }
    if (automation.whereErrors() > 0) {
      warnings.add(
          "Objects left out of the set because where failed: %s, the latest %s"
              .formatted(automation.whereErrors(), automation.whereError()));
    }
    for (Resource input : Lineage.inputs(handle, automation.rid())) {
      if (input.kind() == ResourceKind.OBJECT_TYPE) {
        addTypeWarnings(handle, definition, input, warnings);
        continue;
      }
      for (Effect effect : definition.effectsByPlace().values()) {
        if (effect instanceof Effect.Function function
            && List.of(input.apiName(), input.rid()).contains(function.egress())) {
          function
              .obstacle(input.definition(EgressDefinition.class))
              .ifPresent(why -> warnings.add("Its calls will fail: " + why + "."));
        }
      }
    }
    return warnings;
  }

  private void addTypeWarnings(
      Handle handle, AutomationDefinition definition, Resource type, List<String> warnings) {
    try {
      programs.check(type.definition(ObjectTypeDefinition.class), definition);
    } catch (CulvertException e) {
      warnings.add("It no longer fits the " + type.described() + ": " + e.getMessage());
    }
    TypeLayout layout = states.get(handle, type.rid()).layout();
    if (layout == null || layout.version() != type.version()) {
      warnings.add(
          "The " + type.described() + " has yet to sync. What that brings into the set will fire.");
    }
  }
}
