package dev.culvert.agent.network;

import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The proxy flags that {@code enroll} and {@code pipe} share. */
public final class ProxyOptions {
  @Option(
      names = "--proxy",
      paramLabel = "URL",
      description =
          "HTTP proxy to reach the platform through. Default: HTTPS_PROXY, unless NO_PROXY exempts the relay.")
  private @Nullable String url;

  @Option(
      names = "--proxy-login-file",
      paramLabel = "FILE",
      description = "File that holds the proxy's USER:PASSWORD.")
  private @Nullable Path loginFile;

  public boolean isGiven() {
    return url != null || loginFile != null;
  }

  public Optional<WebProxy> resolve(HostPort relay, Map<String, String> environment) {
    Optional<WebProxy> proxy =
        url == null ? WebProxy.fromEnvironment(environment, relay) : Optional.of(given(url));
    if (loginFile == null) {
      return proxy;
    }
    if (proxy.isEmpty()) {
      throw new WireException(
          "INVALID_ARGUMENT",
          "--proxy-login-file is given, but no proxy.",
          "Add --proxy http://HOST:PORT.");
    }
    return Optional.of(new WebProxy(proxy.get().address(), readLogin(loginFile)));
  }

  private static WebProxy given(String url) {
    WebProxy proxy = WebProxy.parse(url, "--proxy");
    if (proxy.login() != null) {
      throw new WireException(
          "INVALID_ARGUMENT",
          "--proxy holds a login, which any user of this machine can read in the process list.",
          "Put USER:PASSWORD in a file and give --proxy-login-file.");
    }
    return proxy;
  }

  private static String readLogin(Path file) {
    String hint = "Save one line, USER:PASSWORD, as UTF-8 in a file that this user can read.";
    try {
      List<String> lines =
          Files.readString(file)
              .replaceFirst("\\A\\uFEFF", "")
              .lines()
              .filter(line -> !line.isBlank())
              .toList();
      if (lines.size() != 1 || !lines.get(0).contains(":")) {
        throw new WireException("INVALID_ARGUMENT", file + " does not hold USER:PASSWORD.", hint);
      }
      return lines.get(0);
    } catch (IOException e) {
      throw new WireException(
          "INVALID_ARGUMENT",
          "Cannot read " + file + " (" + e.getClass().getSimpleName() + ").",
          hint,
          e);
    }
  }
}
