package dev.culvert.relay;

import dev.culvert.testing.MariaDbServer;
import dev.culvert.worker.sources.mysql.MysqlFixture;
import dev.culvert.worker.sources.suite.SourceFixture;

class MariaDbBehindAgentTest extends SourceBehindAgentSuite {
  @Override
  SourceFixture createDatabase() {
    return new MysqlFixture(MariaDbServer.shared());
  }
}
