package dev.culvert.worker.builds;

/** What a build read is no longer what is defined. It commits nothing and starts again. */
public final class DefinitionChanged extends RuntimeException {
  private static final long serialVersionUID = 1L;
}
