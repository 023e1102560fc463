package dev.culvert.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.net.URLDecoder;
import org.eclipse.jetty.http.HttpVersion;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Connector;
import org.eclipse.jetty.server.HttpConfiguration;
import org.eclipse.jetty.server.HttpConnectionFactory;
import org.eclipse.jetty.server.internal.HttpConnection;

/**
 * Lets any text be a path segment, as an object's key must be. Jetty refuses or rewrites %00, %2F,
 * %2E%2E and others, which guards file servers. So it is shown "~" in place of "%", and the segment
 * is decoded here instead.
 */
public final class LiteralPaths extends HttpConnectionFactory {
  LiteralPaths(HttpConfiguration configuration) {
    super(configuration);
  }

  @Override
  public Connection newConnection(Connector connector, EndPoint endPoint) {
    HttpConnection connection =
        new HttpConnection(getHttpConfiguration(), connector, endPoint) {
          @Override
          protected HttpStreamOverHTTP1 newHttpStream(
              String method, String uri, HttpVersion version) {
            return super.newHttpStream(method, disguise(uri), version);
          }
        };
    return configure(connection, connector, endPoint);
  }

  /** The text that a segment of a request's path stands for. */
  public static String decode(String segment) {
    try {
      return URLDecoder.decode(segment.replace('~', '%').replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException e) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "the URL's path has a \"%\" that two hexadecimal digits do not follow",
          "Write a percent sign as %25.");
    }
  }

  private static String disguise(String uri) {
    int query = uri.indexOf('?');
    int end = query < 0 ? uri.length() : query;
    String path = uri.substring(0, end).replace("~", "~7E").replace(";", "~3B").replace('%', '~');
    return path + uri.substring(end);
  }
}
