package dev.culvert.worker.imports;

import com.google.common.primitives.Ints;
import dev.culvert.store.connectivity.ImportDefinition;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.worker.sources.dialect.SessionOptions;
import java.time.Duration;

/** The bounds of one build: its definition's own, within the platform's. */
record ImportLimits(ImportDefinition definition, Limits platform) {
  /** The source's own timeout is for a worker that has died, so it must not fire first. */
  private static final Duration SOURCE_GRACE = Duration.ofSeconds(5);

  Duration time() {
    Long own = definition.timeoutSeconds();
    long most = platform.get(Limit.IMPORT_SECONDS);
    return Duration.ofSeconds(own == null ? most : Math.min(own, most));
  }

  Failure outOfTime() {
    Long own = definition.timeoutSeconds();
    if (own == null || own > platform.get(Limit.IMPORT_SECONDS)) {
      return platform.exceeded(Limit.IMPORT_SECONDS, "the import's running time").failure();
    }
    return new Failure(
        ErrorCode.TIMEOUT,
        "import \"%s\" ran for longer than its timeoutSeconds, which is %s"
            .formatted(definition.apiName(), own),
        "Make the query faster, or raise timeoutSeconds.");
  }

  void checkRows(long rows) {
    Long own = definition.maxRows();
    if (own != null && rows > own) {
      throw new CulvertException(
          ErrorCode.LIMIT_EXCEEDED,
          "import \"%s\" read more rows than its maxRows, which is %s"
              .formatted(definition.apiName(), own),
          "Narrow the query, or raise maxRows.");
    }
    platform.check(Limit.IMPORT_ROWS, rows, "the number of rows read");
  }

  SessionOptions session(String buildRid) {
    return new SessionOptions(
        buildRid,
        time().plus(SOURCE_GRACE),
        Ints.saturatedCast(platform.get(Limit.IMPORT_COLUMNS)),
        Ints.saturatedCast(platform.get(Limit.IMPORT_VALUE_BYTES)));
  }
}
