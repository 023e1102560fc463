package dev.culvert.objects.reading;

import dev.culvert.store.access.Role;
import dev.culvert.store.access.Scope;

/** Whom objects are read for. Equal principals see the same, so they may share a read. */
public sealed interface Principal {
  static Principal of(Scope scope) {
    return new User(scope.ontologyRid(), scope.caller().role());
  }

  /** A caller of the API or the console, with all that decides what they may see. */
  record User(String ontologyRid, Role role) implements Principal {}

  /** The platform's own work, which sees every object. */
  enum Service implements Principal {
    AUTOMATIONS
  }
}
