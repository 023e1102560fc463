package dev.culvert.packaging.harness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.Main;
import dev.culvert.cli.client.Environment;
import dev.culvert.store.json.Json;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.Program;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Map;

/**
 * The CLI under one token, run inside this JVM to save starting one for each command. The first
 * argument of each method holds words split by spaces; the others are one word each.
 */
public record Client(String url, String token, String ontology, String input) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  public Client(String url, String token, String ontology) {
    this(url, token, ontology, "");
  }

  public Map<String, String> variables() {
    return Map.of("CULVERT_URL", url, "CULVERT_TOKEN", token, "CULVERT_ONTOLOGY", ontology);
  }

  /** With text on standard input; anything else is given as JSON. */
  public Client with(Object stdin) {
    return new Client(url, token, ontology, stdin instanceof String s ? s : Json.write(stdin));
  }

  public Outcome attempt(String words, Object... more) {
    return run(variables(), input, Program.spread(words.split(" "), more));
  }

  public static Outcome run(Map<String, String> variables, String input, List<String> args) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    ByteArrayInputStream in = new ByteArrayInputStream(input.getBytes(UTF_8));
    int exit =
        Main.run(new Environment(variables, in, out, err, false), args.toArray(String[]::new));
    return new Outcome(String.join(" ", args), exit, out.toString(UTF_8), err.toString(UTF_8));
  }

  /** The reply of a command that must succeed. */
  public JsonNode json(String words, Object... more) {
    return parse(attempt(words, more, "--json").succeeded());
  }

  /** Runs a command with a definition, given as JSON or YAML text or as maps, in {@code --file}. */
  public JsonNode put(String words, Object definition, Object... more) {
    return with(definition).json(words, more, "--file", "-");
  }

  /** The error of a command that must exit 1. */
  public JsonNode error(String words, Object... more) {
    Outcome outcome = attempt(words, more, "--json");
    assertThat(outcome.exit()).as("%s", outcome).isEqualTo(1);
    return parse(outcome.out()).path("error");
  }

  /** The error of a definition that must be refused. */
  public JsonNode refusal(String words, Object definition, Object... more) {
    return with(definition).error(words, more, "--file", "-");
  }

  public List<JsonNode> lines(String words, Object... more) {
    return attempt(words, more).succeeded().lines().map(Client::parse).toList();
  }

  /** The real launcher, for a command that must be a process of its own. */
  public Program program(String words, Object... more) {
    return Installed.culvert(words.split(" "), more).env(variables()).input(input);
  }

  public HttpResponse<String> http(String method, String path) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Authorization", "Bearer " + token)
            .method(method, HttpRequest.BodyPublishers.ofString(input))
            .build();
    try {
      return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      throw new AssertionError(e);
    }
  }

  public static JsonNode parse(String json) {
    return Json.read(json, JsonNode.class);
  }
}
