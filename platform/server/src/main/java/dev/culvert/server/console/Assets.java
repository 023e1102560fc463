package dev.culvert.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.hash.Hashing;
import io.javalin.config.RoutesConfig;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The console's styles, scripts and icons, all from the class path. */
final class Assets {
  private static final String HTMX_POM = "/META-INF/maven/org.webjars.npm/htmx.org/pom.properties";
  private static final String SCRIPT = "text/javascript; charset=utf-8";

  private Assets() {}

  static void mountOn(RoutesConfig router) {
    serve(
        router,
        "console.css",
        "text/css; charset=utf-8",
        own("base.css", "frame.css", "parts.css", "forms.css", "figures.css"));
    serve(router, "console.js", SCRIPT, own("console.js", "live.js", "ticks.js"));
    serve(router, "htmx.js", SCRIPT, htmx());
    serve(router, "icons.svg", "image/svg+xml", own("icons.svg"));
    serve(router, "logo.svg", "image/svg+xml", own("logo.svg"));
  }

  /** A browser keeps its copy, and asks each time whether an upgrade has replaced it. */
  private static void serve(RoutesConfig router, String name, String type, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    String tag = "\"" + Hashing.sha256().hashBytes(bytes) + "\"";
    router.get(
        "/assets/" + name,
        http ->
            http.header("Cache-Control", "no-cache")
                .header("ETag", tag)
                .contentType(type)
                .result(bytes));
  }

  private static String own(String... names) {
    return Stream.of(names).map(name -> read("assets/" + name)).collect(Collectors.joining("\n"));
  }

  private static String htmx() {
    String version = read(HTMX_POM).replaceFirst("(?sm).*^version=(\\S+).*", "$1");
    return read("/META-INF/resources/webjars/htmx.org/" + version + "/dist/htmx.min.js");
  }

  private static String read(String resource) {
    try (InputStream in = requireNonNull(Assets.class.getResourceAsStream(resource), resource)) {
      return new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
