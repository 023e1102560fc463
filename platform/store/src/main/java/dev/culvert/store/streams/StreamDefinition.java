package dev.culvert.store.streams;

import dev.culvert.store.errors.CulvertException;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a user says of a stream.
 *
 * @param key the fields that together identify a row
 * @param dataset the dataset in which its rows are also kept
 */
public record StreamDefinition(String apiName, List<String> key, @Nullable String dataset) {
  private static final int MAX_KEY_FIELDS = 32;

  public StreamDefinition {
    key = List.copyOf(key);
    String hint = "Name each field that identifies a row once, such as --key plant,wo_no.";
    if (key.isEmpty() || key.size() > MAX_KEY_FIELDS) {
      throw CulvertException.invalidDefinition(
          "a stream's key has 1 to " + MAX_KEY_FIELDS + " fields, not " + key.size(), hint);
    }
    if (Set.copyOf(key).size() < key.size()) {
      throw CulvertException.invalidDefinition("the key " + key + " names a field twice", hint);
    }
    for (String field : key) {
      if (!field.matches("\\P{Cc}{1,200}") || field.equals("_deleted")) {
        throw CulvertException.invalidDefinition(
            "\"" + field + "\" cannot be a field of a stream's key", hint);
      }
    }
  }
}
