package dev.culvert.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpServer;
import dev.culvert.cli.client.Environment;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Runs a few commands at packaging time, so that the JVM can list the classes that they load. The
 * launcher has those archived, and every later command starts quickly.
 */
public final class ClassListRun {
  private static final List<String> LINES =
      List.of(
          "builds list",
          "builds show b --wait --json",
          "ontologies create o --json",
          "connectivity connection --file - --json",
          "datasets export d",
          "objects get T k",
          "objects list T --where a=b --limit 1",
          "connectivity explore c",
          "objects --help",
          "streams list --json");

  private static final String REPLY = "{\"settled\":true,\"properties\":{\"a\":[1,\"b\",null]}}";

  private ClassListRun() {}

  public static void main(String[] args) throws IOException {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    HttpServer server = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    server.createContext(
        "/",
        exchange -> {
          exchange.sendResponseHeaders(200, REPLY.length());
          exchange.getResponseBody().write(REPLY.getBytes(UTF_8));
          exchange.close();
        });
    server.start();
    String url = "http://" + loopback.getHostAddress() + ":" + server.getAddress().getPort();
    OutputStream nowhere = OutputStream.nullOutputStream();
    Map<String, String> variables = new HashMap<>(System.getenv());
    variables.putAll(Map.of("CULVERT_URL", url, "CULVERT_TOKEN", "unused"));
    for (String line : LINES) {
      Main.run(
          new Environment(variables, InputStream.nullInputStream(), nowhere, nowhere, false),
          line.split(" ", -1));
    }
    server.stop(0);
  }
}
