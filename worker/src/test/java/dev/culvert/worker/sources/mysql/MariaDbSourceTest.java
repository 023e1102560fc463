package dev.culvert.worker.sources.mysql;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.testing.MariaDbServer;
import dev.culvert.worker.sources.suite.SourceFixture;
import org.junit.jupiter.api.Test;

class MariaDbSourceTest extends MysqlSuite {
  @Override
  protected SourceFixture createFixture() {
    return new MysqlFixture(MariaDbServer.shared());
  }

  @Test
  void aRecursionThatTheServerEndsEarlyFailsTheRead() {
    String counting =
        "WITH RECURSIVE c AS (SELECT 1 AS n UNION ALL SELECT n + 1 FROM c WHERE n < %s) SELECT n FROM c";
    assertThat(erp().read(counting.formatted(900))).hasSize(900);

    CulvertException failure = SourceFixture.failure(() -> erp().read(counting.formatted(5000)));

    assertThat(failure.code()).isEqualTo(ErrorCode.SOURCE_QUERY_FAILED);
    assertThat(failure.failure().hint()).contains("max_recursive_iterations");
  }
}
