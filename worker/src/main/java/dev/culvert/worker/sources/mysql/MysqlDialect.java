package dev.culvert.worker.sources.mysql;

import dev.culvert.worker.sources.AllowedProperties;
import dev.culvert.worker.sources.CatalogQueries;
import dev.culvert.worker.sources.Cursor;
import dev.culvert.worker.sources.Dialect;
import dev.culvert.worker.sources.Login;
import dev.culvert.worker.sources.SourceConnection;
import dev.culvert.worker.sources.SourceUrl;
import dev.culvert.worker.sources.Trouble;
import dev.culvert.worker.sources.statements.MySqlSubquery;
import dev.culvert.worker.sources.statements.Syntax;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;

/** MySQL and MariaDB. */
public final class MysqlDialect implements Dialect {
  private static final AllowedProperties ALLOWED =
      new AllowedProperties(
          Map.of("useCompression", "true|false", "connectionCollation", "utf8mb4_\\w+"));

  @Override
  public String scheme() {
    return "jdbc:mysql:";
  }

  @Override
  public SourceUrl parse(String url) {
    return SourceUrl.parse(url, scheme(), 3306, ALLOWED);
  }

  @Override
  public Syntax syntax() {
    return Syntax.MYSQL;
  }

  @Override
  public String literal(Cursor cursor) {
    if (cursor instanceof Cursor.WallClock time) {
      return Instants.literal(time.value());
    } else if (cursor instanceof Cursor.Moment moment) {
      return Instants.lowerBound(moment.value());
    } else if (cursor instanceof Cursor.Day day) {
      return "DATE '" + day.value() + "'";
    } else if (cursor instanceof Cursor.Numeric number) {
      return "(" + number.value().stripTrailingZeros().toPlainString() + ")";
    }
    throw new IllegalArgumentException("MySQL has no " + cursor);
  }

  @Override
  public String quote(String name) {
    return '`' + name.replace("`", "``") + '`';
  }

  @Override
  public String counting(String sql) {
    return Dialect.super.counting(MySqlSubquery.of(sql));
  }

  @Override
  public CatalogQueries catalog() {
    return MysqlCatalog.QUERIES;
  }

  @Override
  public List<String> writeRights(List<String> rows) {
    return MysqlCatalog.writeRights(rows);
  }

  @Override
  public SourceConnection connect(Login login) throws SQLException {
    return new MysqlConnection(MysqlLogin.connect(login), login);
  }

  @Override
  public Trouble classify(SQLException error) {
    return switch (error.getErrorCode()) {
      // A wrong password, a host that is blocked or not allowed, an expired or a locked account.
      case 1045, 1698, 1129, 1130, 1820, 1862, 3118, 3955, 4150, 4151 -> Trouble.LOGIN_REFUSED;
      case 1049 -> Trouble.UNKNOWN_DATABASE;
      case 1040, 1203, 1226 -> Trouble.NOT_ACCEPTING;
      case 3159 -> Trouble.TLS_REQUIRED;
      case 1792 -> Trouble.WRITE_REFUSED;
      case 1044, 1142, 1143, 1227, 1370 -> Trouble.PERMISSION_DENIED;
      case 1267, 1270, 1271 -> Trouble.MIXED_COLLATIONS;
      case 1205 -> Trouble.LOCK_TIMEOUT;
      case 1213 -> Trouble.DEADLOCK;
      case 1969, 3024 -> Trouble.STATEMENT_TIMEOUT;
      case 1053, 1927, 4031 -> Trouble.CONNECTION_LOST;
      // The server's init_connect failed. Its state is that of a lost connection.
      case 1184 -> Trouble.QUERY_FAILED;
      default -> ofDriver(error);
    };
  }

  /** The driver gives its own errors no code, and has them in one language. */
  private Trouble ofDriver(SQLException error) {
    String message = error.getErrorCode() == 0 ? message(error) : "";
    if (message.startsWith("SSL Connection required")) {
      return Trouble.TLS_NOT_OFFERED;
    } else if (message.contains("authentication plugin")) {
      return Trouble.LOGIN_REFUSED;
    }
    return "08S01".equals(error.getSQLState()) || "08003".equals(error.getSQLState())
        ? Trouble.CONNECTION_LOST
        : Trouble.QUERY_FAILED;
  }
}
