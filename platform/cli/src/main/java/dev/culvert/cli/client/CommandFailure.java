package dev.culvert.cli.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;

/** Ends a command with exit code 1. */
public final class CommandFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ObjectNode body;

  /** From an object that has an {@code error}, such as a reply or a failed build. */
  public CommandFailure(ObjectNode body) {
    super(body.path("error").path("message").asText());
    this.body = body;
  }

  public CommandFailure(String code, String message, String hint) {
    this(describe(code, message, hint));
  }

  public String code() {
    return body.path("error").path("code").asText();
  }

  public String hint() {
    return body.path("error").path("hint").asText();
  }

  /** What {@code --json} prints. */
  public JsonNode body() {
    return body;
  }

  private static ObjectNode describe(String code, String message, String hint) {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    body.putObject("error").put("code", code).put("message", message).put("hint", hint);
    return body;
  }
}
