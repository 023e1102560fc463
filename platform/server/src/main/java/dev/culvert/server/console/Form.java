package dev.culvert.server.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The fields that a browser posted. One that is absent is empty. */
public final class Form {
  private final Map<String, List<String>> fields;

  private Form(Map<String, List<String>> fields) {
    this.fields = fields;
  }

  static Form parse(String body) {
    Map<String, List<String>> fields = new HashMap<>();
    for (String pair : Splitter.on('&').omitEmptyStrings().split(body)) {
      List<String> halves = Splitter.on('=').limit(2).splitToList(pair);
      fields
          .computeIfAbsent(decode(halves.get(0)), name -> new ArrayList<>())
          .add(halves.size() == 2 ? decode(halves.get(1)) : "");
    }
    return new Form(fields);
  }

  /** As it was typed, spaces and all. */
  public String exact(String name) {
    return all(name).stream().findFirst().orElse("");
  }

  public String text(String name) {
    return exact(name).strip();
  }

  public List<String> all(String name) {
    return fields.getOrDefault(name, List.of());
  }

  /** Names with commas between, of either width. */
  public List<String> list(String name) {
    return Splitter.onPattern("[,，]").trimResults().omitEmptyStrings().splitToList(exact(name));
  }

  public boolean has(String name) {
    return fields.containsKey(name);
  }

  public boolean isDryRun() {
    return has("dryRun");
  }

  private static String decode(String text) {
    try {
      return URLDecoder.decode(text, UTF_8);
    } catch (IllegalArgumentException e) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "the request is not a form",
          "Reload the page and try again.");
    }
  }
}
