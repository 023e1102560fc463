package dev.culvert.worker.sources.mysql;

import dev.culvert.testing.DatabaseServer;
import dev.culvert.worker.sources.suite.SourceFixture;
import dev.culvert.worker.sources.suite.TypeCase;
import java.util.List;

/** For a server with an empty sql_mode, whose zone is +05:45. */
public class MysqlFixture extends SourceFixture {
  public MysqlFixture(DatabaseServer server) {
    super(server);
    sql(
        """
        CREATE TABLE digits (d integer);
        INSERT INTO digits VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
        CREATE TABLE numbers (n integer PRIMARY KEY)
          SELECT 1 + a.d + 10 * b.d + 100 * c.d + 1000 * d.d + 10000 * e.d AS n
          FROM digits a, digits b, digits c, digits d, digits e WHERE e.d < 5 ORDER BY n
        """);
  }

  @Override
  public List<TypeCase> types() {
    return MysqlTypeCases.ALL;
  }

  @Override
  public String schema() {
    return database;
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public String wallClockType() {
    return "datetime(6)";
  }

  @Override
  public String instantType() {
    return "timestamp(6)";
  }

  @Override
  public String instant(String utc) {
    return "convert_tz('" + utc + "', '+00:00', @@time_zone)";
  }

  @Override
  public String series(int rows) {
    return "SELECT n FROM numbers WHERE n <= " + rows;
  }

  @Override
  public String letters(int count) {
    return "repeat('x', " + count + ")";
  }

  /** Not SLEEP, which looks for its client every few seconds as no real query does. */
  @Override
  public String slowQuery(String marker) {
    return "SELECT sum(a.n ^ b.n ^ c.n) AS " + marker + " FROM numbers a, numbers b, numbers c";
  }

  @Override
  public List<String> running(String marker) {
    return sql("SELECT info FROM information_schema.processlist WHERE command = 'Execute'"
            + " AND db = database() AND info LIKE '%"
            + marker
            + "%'")
        .lines()
        .toList();
  }

  @Override
  public String lock(String table) {
    return "LOCK TABLES " + table + " WRITE";
  }

  @Override
  public void createAccount(String user) {
    sql("CREATE USER %s@'%%' IDENTIFIED BY '%s'".formatted(user, DatabaseServer.PASSWORD));
  }

  @Override
  public void createReader(String user) {
    createAccount(user);
    sql("GRANT SELECT ON %s.* TO %s@'%%'".formatted(database, user));
  }
}
