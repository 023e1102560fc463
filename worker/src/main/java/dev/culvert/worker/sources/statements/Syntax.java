package dev.culvert.worker.sources.statements;

/** The SQL that a source speaks. */
public enum Syntax {
  /** Needs a session with {@code standard_conforming_strings} on and the UTF8 client encoding. */
  POSTGRES,
  /**
   * MySQL and MariaDB. Needs a utf8mb4 session whose {@code sql_mode} has neither {@code
   * NO_BACKSLASH_ESCAPES} nor {@code ORACLE}.
   */
  MYSQL,
  SQL_SERVER
}
