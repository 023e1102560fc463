package dev.culvert.cli.client;

/** A mixin of a command that may write its failure to a log, in place of standard error. */
public interface FailureLog {
  /** Returns whether it logged the failure. */
  boolean reports(CommandFailure failure);
}
