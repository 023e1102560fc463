package dev.culvert.worker.sources.suite;

import static dev.culvert.worker.sources.suite.SourceFixture.failure;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.worker.sources.dialect.SessionOptions;
import dev.culvert.worker.sources.session.SourceQuery;
import dev.culvert.worker.sources.session.SourceSession;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** For a database whose protocol gives a row's size before its bytes. */
public interface HugeRowChecks {
  SourceFixture erp();

  @Test
  default void aHugeRowIsRefusedBeforeItIsHeld() {
    SessionOptions small = new SessionOptions("small", Duration.ofMinutes(3), 10, 1000);
    try (SourceSession session = SourceFixture.open(erp().source(), small)) {
      SourceQuery huge = new SourceQuery("SELECT " + erp().letters(15_000_000) + " AS v");

      CulvertException failure = failure(() -> SourceFixture.texts(session.read(huge)));

      assertThat(failure.code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);
      assertThat(failure.getMessage()).contains("import-value-bytes");
      assertThat(session.bytesRead()).isLessThan(1_000_000);
    }
  }
}
