package dev.culvert.worker.builds;

/** Runs the builds of one kind. */
public interface BuildRunner {
  /**
   * Makes one attempt, which ends in {@link BuildRun#commit} or in an exception. After a retryable
   * {@code CulvertException} it is called again, as the retry rule allows.
   */
  void run(BuildRun run) throws Exception;

  /** How many builds of this kind one worker runs at once. */
  int slots();
}
