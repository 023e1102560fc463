package dev.culvert.server.automations.conditions;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import dev.culvert.objects.expressions.Expression;
import dev.culvert.objects.types.TypeLayout;
import dev.culvert.server.automations.definition.Automation;
import dev.culvert.server.automations.definition.Automations;
import dev.culvert.server.automations.definition.Condition;
import dev.culvert.server.automations.definition.Programs;
import dev.culvert.server.automations.runs.RunBatcher;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.resources.Resources;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jdbi.v3.core.Handle;

/** The object-set conditions of each type, kept compiled until one of them or the type changes. */
final class CompiledConditions {
  /** An automation that can be evaluated. */
  record Rule(Automation automation, List<Condition.Move> on, Expression where) {}

  private record Loaded(long generation, long layoutVersion, List<Rule> rules) {}

  private final Programs programs;
  private final Cache<String, Loaded> byType =
      CacheBuilder.newBuilder().expireAfterAccess(Duration.ofHours(1)).build();

  CompiledConditions(Programs programs) {
    this.programs = programs;
  }

  /** With the cursor locked. An automation that no longer fits the type gets one failed run. */
  List<Rule> of(
      Handle handle, AutomationCursors.Position position, TypeLayout layout, Instant now) {
    String typeRid = position.read().typeRid();
    Loaded known = byType.getIfPresent(typeRid);
    if (known != null
        && known.generation() == position.generation()
        && known.layoutVersion() == layout.version()) {
      return known.rules();
    }
    // Until a new definition has synced, an automation may rightly name what the objects lack.
    boolean synced = Resources.byRid(handle, typeRid).orElseThrow().version() == layout.version();
    List<Rule> rules = new ArrayList<>();
    boolean wrote = false;
    for (Automation automation : Automations.following(handle, typeRid)) {
      Condition.ObjectSet condition = (Condition.ObjectSet) automation.definition().condition();
      boolean broken = false;
      try {
        rules.add(
            new Rule(automation, condition.on(), programs.where(layout.definition(), condition)));
      } catch (CulvertException e) {
        broken = synced || automation.broken();
        if (broken && !automation.broken()) {
          RunBatcher.stopped(handle, automation, misfit(e), now);
        }
      }
      if (broken != automation.broken()) {
        Automations.setBroken(handle, automation.rid(), broken);
        wrote = true;
      }
    }
    // What was written may yet be rolled back, and must then be written again.
    if (!wrote) {
      byType.put(typeRid, new Loaded(position.generation(), layout.version(), rules));
    }
    return rules;
  }

  static Failure misfit(CulvertException refusal) {
    return new Failure(
        ErrorCode.SCHEMA_CHANGED,
        "the condition no longer fits its object type, so nothing fires: " + refusal.getMessage(),
        "Correct the type, or the automation: culvert automations upsert --file F");
  }
}
