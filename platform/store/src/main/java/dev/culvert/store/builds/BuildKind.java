package dev.culvert.store.builds;

import dev.culvert.store.resources.ResourceKind;

/** What a build runs. */
public enum BuildKind {
  IMPORT,
  TRANSFORM,
  OBJECT_SYNC;

  static BuildKind of(ResourceKind target) {
    return switch (target) {
      case IMPORT -> IMPORT;
      case TRANSFORM -> TRANSFORM;
      case OBJECT_TYPE -> OBJECT_SYNC;
      default -> throw new IllegalArgumentException(target + " cannot be built");
    };
  }
}
