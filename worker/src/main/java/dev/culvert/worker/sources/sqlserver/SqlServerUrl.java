package dev.culvert.worker.sources.sqlserver;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.worker.sources.dialect.AllowedProperties;
import dev.culvert.worker.sources.dialect.SourceUrl;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads {@code jdbc:sqlserver://host[\instance][:port][;name=value]...}. */
final class SqlServerUrl {
  static final String SCHEME = "jdbc:sqlserver:";

  static final int DEFAULT_PORT = 1433;
  private static final Pattern SERVER =
      Pattern.compile(
          "//(?:\\[(?<v6>[0-9A-Fa-f:.]+)]|(?<host>[\\w.-]+))(?:\\\\(?<instance>[\\w$#-]+))?"
              + "(?::(?<port>\\d{1,9}))?\\s*(?=;|$)");

  /** A value in braces may hold anything, with a closing brace doubled. */
  private static final Pattern PROPERTY =
      Pattern.compile(
          "[;\\s]*+(?:(?<name>[\\w ]++)=\\s*+"
              + "(?:\\{(?<braced>(?:[^}]++|}})*+)}\\s*+|(?<plain>[^;{]*+))(?=;|$)|$)");

  private static final String NAME = "[^\\x00]{1,128}";
  private static final AllowedProperties ALLOWED =
      new AllowedProperties(
          Map.of(
              "databaseName", NAME,
              "database", NAME,
              "instanceName", NAME,
              "portNumber", "\\d{1,9}",
              "applicationIntent", "(?i)ReadOnly|ReadWrite"));

  private SqlServerUrl() {}

  static String format(String address, String database) {
    String value = database.matches("\\w+") ? database : "{" + database.replace("}", "}}") + "}";
    return SCHEME + "//" + address + ";databaseName=" + value;
  }

  static SourceUrl parse(String url) {
    String rest = url.substring(SCHEME.length());
    Matcher server = SERVER.matcher(rest);
    if (!server.lookingAt()) {
      throw misshapen();
    }
    Map<String, String> properties = ALLOWED.check(properties(rest.substring(server.end())));
    String instance = take(properties, "instanceName", server.group("instance"));
    String port = take(properties, "portNumber", server.group("port"));
    String database = take(properties, "databaseName", properties.remove("database"));
    if (instance != null && port == null) {
      throw invalidDefinition(
          "url names the instance " + instance + " without its port",
          "SQL Server Browser finds an instance's port over UDP, which no tunnel carries. Give the"
              + " instance a fixed TCP port in SQL Server Configuration Manager, and write "
              + SCHEME
              + "//HOST:PORT.");
    }
    int number = port == null ? DEFAULT_PORT : Integer.parseInt(port);
    if (number < 1 || number > 65_535) {
      throw invalidDefinition("url has the port " + number, "Give a port from 1 to 65535.");
    }
    String host = server.group("host") == null ? server.group("v6") : server.group("host");
    return new SourceUrl(host, number, database == null ? "" : database, properties);
  }

  private static Map<String, String> properties(String text) {
    Map<String, String> properties = new LinkedHashMap<>();
    Matcher property = PROPERTY.matcher(text);
    for (int at = 0; at < text.length(); at = property.end()) {
      if (!property.region(at, text.length()).lookingAt()) {
        throw misshapen();
      }
      if (property.group("name") != null) {
        String braced = property.group("braced");
        properties.put(
            property.group("name").strip(),
            braced == null ? property.group("plain").strip() : braced.replace("}}", "}"));
      }
    }
    return properties;
  }

  /** Removes a property that the URL can also give in another way. */
  private static @Nullable String take(
      Map<String, String> properties, String name, @Nullable String otherwise) {
    String value = properties.remove(name);
    if (value != null && otherwise != null && !value.equals(otherwise)) {
      throw invalidDefinition("url gives two values for " + name, "Keep one.");
    }
    return value == null ? otherwise : value;
  }

  private static CulvertException misshapen() {
    return invalidDefinition(
        "url is not in SQL Server's form",
        "Write it as " + SCHEME + "//HOST:" + DEFAULT_PORT + ";databaseName=DATABASE");
  }
}
