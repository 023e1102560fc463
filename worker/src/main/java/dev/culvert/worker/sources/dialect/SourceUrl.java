package dev.culvert.worker.sources.dialect;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.store.errors.CulvertException;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A JDBC URL taken apart. A driver never sees the user's text, only these parts. No message quotes
 * the URL, which may hold a password by mistake.
 *
 * @param host a name or an address; IPv6 is without its brackets
 * @param database empty for the account's default
 * @param properties only those that the dialect allows, under the driver's spelling
 */
public record SourceUrl(String host, int port, String database, Map<String, String> properties) {
  private static final Pattern SHAPE =
      Pattern.compile(
          "//(?:\\[(?<v6>[0-9A-Fa-f:.]+)]|(?<host>[\\w.-]+))(?::(?<port>\\d{1,9}))?"
              + "(?:/(?<database>[^?/]*))?(?:\\?(?<properties>.*))?");

  /** Reads {@code SCHEME//host:port/database?name=value&...}, where the scheme ends in a colon. */
  public static SourceUrl parse(
      String url, String scheme, int defaultPort, AllowedProperties allowed) {
    String rest = url.substring(scheme.length());
    Matcher parts = SHAPE.matcher(rest);
    if (!parts.matches()) {
      throw misshapen(rest, scheme + "//HOST:" + defaultPort + "/DATABASE");
    }
    int port = parts.group("port") == null ? defaultPort : Integer.parseInt(parts.group("port"));
    if (port < 1 || port > 65_535) {
      throw invalidDefinition("url has the port " + port, "Give a port from 1 to 65535.");
    }
    Map<String, String> properties = new LinkedHashMap<>();
    if (parts.group("properties") != null) {
      for (String pair : parts.group("properties").split("&", -1)) {
        if (!pair.isEmpty()) {
          String[] halves = pair.split("=", 2);
          properties.put(decode(halves[0]), halves.length == 2 ? decode(halves[1]) : "");
        }
      }
    }
    String database = parts.group("database") == null ? "" : decode(parts.group("database"));
    if (database.matches("(?s).*;.*=.*")) {
      throw invalidDefinition(
          "url has properties after a semicolon", "Write them as ?name=value&name=value.");
    }
    String host = parts.group("host") == null ? parts.group("v6") : parts.group("host");
    return new SourceUrl(host, port, database, allowed.check(properties));
  }

  /** As it stands in a URL or a message. */
  public String address() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  private static CulvertException misshapen(String rest, String shape) {
    if (rest.contains("@")) {
      return invalidDefinition(
          "url holds a login",
          "Put the user in the username field, and set the password with"
              + " `culvert connectivity secret CONNECTION Password`.");
    }
    if (rest.matches("//[^/?]*,.*")) {
      return invalidDefinition("url names several hosts", "Name one: " + shape);
    }
    return invalidDefinition("url does not name one host and database", "Write it as " + shape);
  }

  private static String decode(String text) {
    try {
      String decoded = URLDecoder.decode(text, UTF_8);
      if (decoded.indexOf('\0') >= 0) {
        throw invalidDefinition("url holds a NUL character", "Remove it.");
      }
      return decoded;
    } catch (IllegalArgumentException e) {
      throw invalidDefinition("url has a % that starts no escape", "Write a percent sign as %25.");
    }
  }
}
