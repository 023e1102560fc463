package dev.culvert.bench.imports;

import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.MariaDbServer;
import dev.culvert.testing.PostgresServer;
import java.nio.file.Path;

/** The source databases, each started when it is first needed. */
final class BenchSources implements AutoCloseable {
  private final Path folder;
  private PostgresServer postgres;
  private MariaDbServer mariaDb;

  BenchSources(Path folder) {
    this.folder = folder.toAbsolutePath();
  }

  /** The settings only make the tables quicker to generate. */
  PostgresServer postgres() {
    if (postgres == null) {
      postgres =
          PostgresServer.keptIn(
              folder.resolve("postgres"),
              "maintenance_work_mem=512MB",
              "wal_level=minimal",
              "max_wal_senders=0",
              "autovacuum=off");
      createDatabase(postgres, "SELECT datname FROM pg_database");
    }
    return postgres;
  }

  /** The table fits in its buffer pool, as PostgreSQL's does in the page cache. */
  MariaDbServer mariaDb() {
    if (mariaDb == null) {
      mariaDb = MariaDbServer.keptIn(folder.resolve("mariadb"), "--innodb-buffer-pool-size=1G");
      createDatabase(mariaDb, "SHOW DATABASES");
    }
    return mariaDb;
  }

  private static void createDatabase(DatabaseServer server, String listing) {
    if (server.sql(server.systemDatabase(), listing).lines().noneMatch(Lineitem.DATABASE::equals)) {
      server.sql(server.systemDatabase(), "CREATE DATABASE " + Lineitem.DATABASE);
    }
  }

  @Override
  public void close() {
    if (postgres != null) {
      postgres.close();
    }
    if (mariaDb != null) {
      mariaDb.close();
    }
  }
}
