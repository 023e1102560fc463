package dev.culvert.testing;

import java.util.UUID;

/** A real database server on loopback, with an account that may read and write everything. */
public interface DatabaseServer extends AutoCloseable {
  String USER = "plant";
  String PASSWORD = "pa55; &word=\"x\"";

  int port();

  /** The JDBC URL of a database, as reached through the given host and port. */
  String url(String host, int port, String database);

  /** Runs a script as the superuser, and returns the rows that it prints, one a line. */
  String sql(String database, String script);

  /** A database that always exists. */
  String systemDatabase();

  default String createDatabase() {
    String name = "db" + UUID.randomUUID().toString().substring(0, 8);
    sql(systemDatabase(), "CREATE DATABASE " + name);
    return name;
  }

  @Override
  void close();
}
