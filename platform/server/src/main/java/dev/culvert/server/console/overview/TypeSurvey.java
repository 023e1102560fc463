package dev.culvert.server.console.overview;

import dev.culvert.objects.types.TypeState;
import dev.culvert.server.console.Ui;
import dev.culvert.server.console.parts.State;
import dev.culvert.server.objects.Datasources;
import dev.culvert.server.objects.ObjectTypeCatalog;
import dev.culvert.store.access.Scope;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.resources.ResourceKind;

/** Finds what an object type's own page warns of, although its last sync may have succeeded. */
public final class TypeSurvey {
  private final ObjectTypeCatalog types;
  private final Datasources datasources;

  public TypeSurvey(ObjectTypeCatalog types, Datasources datasources) {
    this.types = types;
    this.datasources = datasources;
  }

  /** Comes after the types' nodes and their failed builds have been added. */
  void addTo(OverviewBuilder found, Scope scope, Ui ui) {
    for (ObjectTypeCatalog.ObjectType type : types.list(scope)) {
      if (type.sync().stale()) {
        addStale(found, type);
      }
      for (TypeState.DerivedError error : type.derivedErrors()) {
        String cause = ui.t("type.derivedError", error.property(), error.count());
        report(found, type, State.WARNING, cause, ui.t("type.do.derivedError"));
      }
      for (Datasources.Binding binding : datasources.list(scope, type.rid())) {
        if (binding.rejected() > 0) {
          String cause = ui.t("type.rejected", binding.source(), binding.rejected());
          report(found, type, State.WARNING, cause, ui.t("type.do.rejected"));
        }
      }
    }
  }

  /** A failed sync is listed already, and a type that nobody reads is meant to go stale. */
  private static void addStale(OverviewBuilder found, ObjectTypeCatalog.ObjectType type) {
    Failure why = type.sync().error();
    if (found.has(type.rid(), State.Tone.BAD)) {
      return;
    }
    if (why != null) {
      report(found, type, State.STALE, why.message(), why.hint());
    } else if (!found.has(type.rid(), State.Tone.BUSY)) {
      found.mark(type.rid(), State.STALE);
    }
  }

  private static void report(
      OverviewBuilder found,
      ObjectTypeCatalog.ObjectType type,
      State state,
      String cause,
      String remedy) {
    String name = type.definition().apiName();
    found.report(
        type.rid(), new Problem(ResourceKind.OBJECT_TYPE, name, state, cause, remedy, null, null));
  }
}
