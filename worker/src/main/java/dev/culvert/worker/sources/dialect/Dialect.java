package dev.culvert.worker.sources.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice;
import dev.culvert.worker.sources.statements.Syntax;
import dev.culvert.worker.sources.values.CursorValue;
import dev.culvert.worker.sources.values.SourceColumn;
import java.net.URLEncoder;
import java.sql.SQLException;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * What is particular to one kind of database. A dialect holds no state. Routing, trust, limits,
 * {@code columnTypes}, exploring and the wording of failures are shared.
 */
public interface Dialect {
  /** How its URLs start, such as {@code jdbc:postgresql:}. */
  String scheme();

  /** The product's name, as the console lists it. */
  String title();

  int defaultPort();

  default Set<TlsChoice> tlsChoices() {
    return EnumSet.of(TlsChoice.VERIFY, TlsChoice.UNVERIFIED, TlsChoice.OFF);
  }

  /** The URL that {@link #parse} reads as this {@code HOST:PORT} and database. */
  default String url(String address, String database) {
    return scheme() + "//" + address + "/" + URLEncoder.encode(database, UTF_8).replace("+", "%20");
  }

  /** Takes a URL of that scheme apart, or fails with INVALID_DEFINITION. */
  SourceUrl parse(String url);

  Syntax syntax();

  /** A SQL expression of exactly this value, whatever the session's language or date format. */
  String literal(CursorValue cursor);

  /** A schema's, table's or column's name as it stands in SQL. */
  String quote(String name);

  /** A query for the first rows of a table. All names are quoted already. */
  default String firstRows(String selectList, String table, int count) {
    return "SELECT " + selectList + " FROM " + table + " LIMIT " + count;
  }

  CatalogQueries catalog();

  /** A query for the number of a checked query's rows. */
  default String counting(String sql) {
    return "SELECT count(*) AS n FROM (" + sql + ") AS q";
  }

  /** A query for the greatest scale in each column whose {@link SourceColumn#scaleVaries}, or 0. */
  default String greatestScales(String sql, List<String> columns) {
    throw new UnsupportedOperationException("Each of its decimals has a scale");
  }

  /** For a database in which SQL cannot bring {@link CatalogQueries#writeRights} into shape. */
  default List<String> writeRights(List<String> rows) {
    return rows;
  }

  /**
   * Logs in within {@link LoginContext#TIMEOUT}. Every socket must come from the login's link, and
   * every certificate be judged by its trust; the source's name must not be resolved. A failure
   * that the dialect can word better than {@link #classify} allows is a {@code CulvertException}.
   */
  SourceConnection connect(LoginContext login) throws SQLException;

  /** Failures of the dialer, of the trust and of a socket are recognised before this is asked. */
  ErrorCategory classify(SQLException error);

  /** Whether a server of this kind said so, which shows that the port is the right one. */
  default boolean isFromServer(SQLException error) {
    return error.getErrorCode() > 0;
  }

  /** The server's own words. */
  default String message(SQLException error) {
    return String.valueOf(error.getMessage());
  }
}
