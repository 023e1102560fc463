package dev.culvert.server.mail;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import java.util.regex.Pattern;

/** One mailbox, such as {@code ops@example.com}. It is safe in a header and in an SMTP command. */
public record Address(@JsonValue String text) {
  private static final int LONGEST = 254;
  private static final String ATOM = "[A-Za-z0-9!#$%&'*+/=?^_`{|}~-]+";
  private static final Pattern PLAIN =
      Pattern.compile(ATOM + "(\\." + ATOM + ")*@[A-Za-z0-9-]+(\\.[A-Za-z0-9-]+)*");

  public Address {
    text = text.strip();
    if (text.length() > LONGEST || !PLAIN.matcher(text).matches() || text.contains("=?")) {
      throw invalidDefinition(
          "\"" + text + "\" is not one mail address",
          "Write each by itself, in ASCII and without a name: ops@example.com");
    }
    text =
        text.substring(0, text.indexOf('@'))
            + text.substring(text.indexOf('@')).toLowerCase(Locale.ROOT);
  }

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public static Address of(String text) {
    return new Address(text);
  }

  String domain() {
    return text.substring(text.indexOf('@') + 1);
  }
}
