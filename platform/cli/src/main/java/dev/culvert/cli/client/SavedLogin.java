package dev.culvert.cli.client;

import dev.culvert.store.secrets.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/** A server and the token for it. */
public record SavedLogin(String url, String token) {
  /** The files in a data directory by which a command finds the local {@code serve}. */
  public static final String URL_FILE = "url";

  public static final String ADMIN_TOKEN_FILE = "admin.token";

  /** The first line of a saved login. The URL and the token follow. */
  private static final String FORMAT = "format: 1";

  public SavedLogin {
    url = normal(url);
    token = token.replaceAll("[\\s\\h\\u200B\\uFEFF]", "");
    if (!url.matches("(?i)https?://[^/\\s@?#]+(/[^\\s?#]*)?")) {
      throw new CommandFailure(
          "INVALID_ARGUMENT",
          "\"" + url + "\" is not a server's URL",
          "Give one such as https://culvert.example.com or http://127.0.0.1:7400.");
    }
    if (!token.matches("[!-~]+")) {
      throw new CommandFailure(
          "UNAUTHENTICATED",
          "the token is empty or has characters that no token has",
          "Give it as culvert tokens create printed it.");
    }
  }

  /** The environment's, else the saved one, else the local server's. */
  static SavedLogin find(Environment environment) {
    Optional<String> url = environment.variable("CULVERT_URL");
    Optional<String> token = environment.variable("CULVERT_TOKEN");
    if (url.isPresent() && token.isPresent()) {
      return new SavedLogin(url.get(), token.get());
    }
    // A stored token goes only to the server that it was stored for.
    return saved(environment)
        .filter(login -> url.map(login::isFor).orElse(true))
        .or(() -> local(environment).filter(login -> url.map(login::isFor).orElse(true)))
        .map(login -> new SavedLogin(login.url, token.orElse(login.token)))
        .orElseThrow(
            () ->
                new CommandFailure(
                    "UNAUTHENTICATED",
                    url.map(known -> "there is no token for " + known).orElse("no server is known"),
                    "Set CULVERT_URL and CULVERT_TOKEN, run culvert login URL, or start one with"
                        + " culvert serve."));
  }

  public Path save(Environment environment) {
    Path file = file(environment);
    PrivateFiles.write(file, FORMAT + "\n" + url + "\n" + token + "\n");
    return file;
  }

  @Override
  public String toString() {
    return url;
  }

  private boolean isFor(String other) {
    return url.equals(normal(other));
  }

  private static String normal(String url) {
    return url.strip().replaceFirst("/+$", "");
  }

  private static Path file(Environment environment) {
    return environment.configDirectory().resolve("login");
  }

  private static Optional<SavedLogin> saved(Environment environment) {
    Path file = file(environment);
    List<String> lines = lines(file).orElse(List.of());
    String format = lines.isEmpty() ? "" : lines.get(0).replace("\uFEFF", "").strip();
    if (format.startsWith("format: ") && !format.equals(FORMAT)) {
      throw new CommandFailure(
          "CONFLICT",
          file + " was written by a newer version of Culvert",
          "Run that version, or log in again: culvert login URL");
    }
    return format.equals(FORMAT) && lines.size() >= 3
        ? Optional.of(new SavedLogin(lines.get(1), lines.get(2)))
        : Optional.empty();
  }

  private static Optional<SavedLogin> local(Environment environment) {
    Path data = environment.defaultDataDirectory();
    return lines(data.resolve(URL_FILE))
        .flatMap(
            url ->
                lines(data.resolve(ADMIN_TOKEN_FILE))
                    .map(token -> new SavedLogin(String.join("", url), String.join("", token))));
  }

  private static Optional<List<String>> lines(Path file) {
    try {
      return Optional.of(Files.readAllLines(file));
    } catch (IOException absentOrSomeoneElses) {
      return Optional.empty();
    }
  }
}
