package dev.culvert.store.builds;

/** Where a build stands. */
public enum BuildStatus {
  QUEUED,
  RUNNING,
  SUCCEEDED,
  FAILED,
  CANCELLED;

  public boolean hasEnded() {
    return this != QUEUED && this != RUNNING;
  }
}
