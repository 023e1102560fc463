package dev.culvert.worker.sources.mysql;

import dev.culvert.testing.MariaDbServer;
import dev.culvert.worker.sources.suite.SourceFixture;

class MariaDbSourceTest extends MysqlSuite {
  @Override
  protected SourceFixture createFixture() {
    return new MysqlFixture(MariaDbServer.shared());
  }
}
