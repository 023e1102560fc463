package dev.culvert.worker.sources.values;

/** How many values of a column lost something on their way. It is one of a build's warnings. */
public record ValueLoss(Kind code, String column, long count) {
  /** The only two conversions that may lose something. */
  public enum Kind {
    /** MySQL's all-zero date became null. */
    ZERO_DATE,
    /** Time finer than a microsecond was cut. */
    TIME_TRUNCATED
  }
}
