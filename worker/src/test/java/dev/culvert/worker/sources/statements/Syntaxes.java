package dev.culvert.worker.sources.statements;

import dev.culvert.worker.sources.Sources;
import dev.culvert.worker.sources.dialect.Dialect;
import dev.culvert.worker.sources.mysql.MysqlDialect;
import dev.culvert.worker.sources.postgresql.PostgresDialect;
import dev.culvert.worker.sources.sqlserver.SqlServerDialect;
import java.util.List;

/** The syntaxes under test. A new dialect is in {@link #all} as soon as it is wired. */
final class Syntaxes {
  static final String ALL = "dev.culvert.worker.sources.statements.Syntaxes#all";
  static final Syntax POSTGRES = new PostgresDialect().syntax();
  static final Syntax MYSQL = new MysqlDialect().syntax();
  static final Syntax SQL_SERVER = new SqlServerDialect().syntax();

  private Syntaxes() {}

  static List<Syntax> all() {
    return new Sources().dialects().stream().map(Dialect::syntax).toList();
  }
}
