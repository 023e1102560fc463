package dev.culvert.worker.sources.dialect;

import dev.culvert.store.errors.CulvertException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The driver properties that a URL may set. List none that can load a class, read a file, hold a
 * password, set TLS or change a value on its way.
 */
public final class AllowedProperties {
  private final SortedMap<String, String> values = new TreeMap<>();

  /** Takes each name, as the driver spells it, with a regular expression for its values. */
  public AllowedProperties(Map<String, String> values) {
    this.values.putAll(values);
  }

  /**
   * Returns the properties under the driver's spelling, or refuses the first that is not allowed.
   */
  public Map<String, String> check(Map<String, String> given) {
    Map<String, String> checked = new LinkedHashMap<>();
    given.forEach(
        (name, value) -> {
          Map.Entry<String, String> rule =
              values.entrySet().stream()
                  .filter(each -> each.getKey().equalsIgnoreCase(name))
                  .findAny()
                  .orElseThrow(() -> refusal(name));
          if (!value.matches(rule.getValue())) {
            throw CulvertException.invalidDefinition(
                "url gives the driver property " + rule.getKey() + " a value that it cannot have",
                "Give one that matches " + rule.getValue());
          }
          checked.put(rule.getKey(), value);
        });
    return checked;
  }

  private CulvertException refusal(String name) {
    return CulvertException.invalidDefinition(
        "url sets the driver property " + name + ", which is not allowed",
        instead(name.toLowerCase(Locale.ROOT)));
  }

  private String instead(String name) {
    if (name.matches(".*(rootcert|truststore|trustcertificate|servercertificate$).*")
        && !name.matches("(trust|verify)servercertificate")) {
      return "Remove it, and put the CA's PEM text in the caCertificate field.";
    }
    if (name.matches(".*(ssl|tls|encrypt|certificate).*")) {
      return "Remove it, and set the tls field to verify, unverified or off.";
    }
    if (name.contains("password") || name.equals("pwd")) {
      return "Remove it, and set the password with"
          + " `culvert connectivity secret CONNECTION Password`.";
    }
    if (name.matches("user|username|uid")) {
      return "Remove it, and put the user in the username field.";
    }
    if (name.matches(".*(socketfactory|proxy).*")) {
      return "Remove it; the egress field chooses the route.";
    }
    if (name.contains("timeout")) {
      return "Remove it, and set timeoutSeconds on the import.";
    }
    return "Remove it; Culvert sets zones, character sets and fetching itself. Allowed: "
        + String.join(", ", values.keySet())
        + ".";
  }
}
