package dev.culvert.server.console.sources;

import com.google.common.base.Enums;
import dev.culvert.server.console.Addresses;
import dev.culvert.store.errors.CulvertException;
import java.util.Locale;

/** The databases that the form for a new source offers, and how each one's URL is written. */
public enum DatabaseKind {
  POSTGRESQL("PostgreSQL", 5432),
  MYSQL("MySQL / MariaDB", 3306),
  SQLSERVER("SQL Server", 1433);

  private final String title;
  private final int port;

  DatabaseKind(String title, int port) {
    this.title = title;
    this.port = port;
  }

  static DatabaseKind named(String name) {
    return Enums.getIfPresent(DatabaseKind.class, name)
        .toJavaUtil()
        .orElseThrow(
            () ->
                CulvertException.invalidDefinition("no kind of database is chosen", "Choose one."));
  }

  public String title() {
    return title;
  }

  int port() {
    return port;
  }

  String url(String host, String port, String database) {
    String bracketed = host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host;
    String server = "jdbc:" + name().toLowerCase(Locale.ROOT) + "://" + bracketed + ":" + port;
    if (this != SQLSERVER) {
      return server + "/" + Addresses.encode(database);
    }
    return server
        + ";databaseName="
        + (database.matches("\\w+") ? database : "{" + database.replace("}", "}}") + "}");
  }
}
