package dev.culvert.relay;

import dev.culvert.worker.sources.postgresql.PostgresFixture;
import dev.culvert.worker.sources.suite.SourceFixture;

class PostgresBehindAgentTest extends SourceBehindAgentSuite {
  @Override
  SourceFixture createDatabase() {
    return new PostgresFixture();
  }
}
