package dev.culvert.proto.publishing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.CharsetDecoder;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the text of a JSON object into a {@link Row}. The order of fields, white space and the
 * escapes in strings make no difference; numbers stay as they were written. For one thread.
 */
public final class RowParser {
  public static final int MAX_DEPTH = 64;

  /** Parsers remember thousands of the names that they meet, so long ones could fill the heap. */
  private static final int MAX_NAME_LENGTH = 1000;

  private static final String DELETED = "_deleted";
  private static final Comparator<Field> BY_NAME = Comparator.comparing(Field::name);
  private static final CharMatcher DIGITS = CharMatcher.inRange('0', '9');
  private static final Pattern VALUE_END = Pattern.compile("\\s*[,}]");
  private static final JsonFactory LENIENT =
      newJsonFactory(MAX_NAME_LENGTH)
          .rebuild()
          .enable(
              JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS,
              JsonReadFeature.ALLOW_UNESCAPED_CONTROL_CHARS,
              JsonReadFeature.ALLOW_BACKSLASH_ESCAPING_ANY_CHARACTER)
          .build();
  private static final Pattern MODEST_NUMBER =
      Pattern.compile("-?[0-9.]{1,200}([eE][-+]?[0-9]{1,2})?");

  private final JsonFactory factory = newJsonFactory(MAX_NAME_LENGTH);
  private final CharsetDecoder decoder = UTF_8.newDecoder();
  private final MessageDigest sha256 = sha256();
  private final StringBuilder out = new StringBuilder();
  private final List<String> keyFields;

  /** A field, written as {@code "name":value} from {@code start} to {@code end} of the output. */
  private record Field(String name, int start, int end, JsonToken kind, @Nullable String keyText) {}

  public RowParser(List<String> keyFields) {
    this.keyFields = keyFields;
  }

  /** One that reads any row that this class has accepted. */
  public static JsonFactory newJsonFactory() {
    return newJsonFactory(Integer.MAX_VALUE);
  }

  private static JsonFactory newJsonFactory(int maxNameLength) {
    return JsonFactory.builder()
        .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
        .disable(JsonFactory.Feature.FAIL_ON_SYMBOL_HASH_OVERFLOW)
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxNestingDepth(MAX_DEPTH)
                .maxNumberLength(Integer.MAX_VALUE)
                .maxNameLength(maxNameLength)
                .build())
        .build();
  }

  /** A script that prints 7 today and 7.0 tomorrow means one key. */
  public static String numberAsKey(String number) {
    boolean plain = DIGITS.matchesAllOf(number);
    return plain || !MODEST_NUMBER.matcher(number).matches()
        ? number
        : new BigDecimal(number).stripTrailingZeros().toPlainString();
  }

  public Row parse(ByteBuffer text) throws BadRowException {
    out.setLength(0);
    try {
      CharBuffer chars = decoder.decode(text);
      try (JsonParser parser = factory.createParser(chars.array(), 0, chars.limit())) {
        if (parser.nextToken() != JsonToken.START_OBJECT) {
          throw new BadRowException("it is not an object");
        }
        List<Field> fields = writeObject(parser, true);
        if (parser.nextToken() != null) {
          throw new BadRowException("it is more than one value");
        }
        return toRow(fields);
      }
    } catch (CharacterCodingException e) {
      throw new BadRowException("it is not UTF-8");
    } catch (StreamConstraintsException e) {
      throw new BadRowException(
          "it is past a limit: " + e.getOriginalMessage().replaceFirst(", from `.*", ")"));
    } catch (JsonProcessingException e) {
      String detail =
          e.getOriginalMessage().replaceFirst("(?s)(: enable `| \\(start marker).*", "");
      throw new BadRowException("it is not JSON: " + detail);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The key of an object that is no row, if it can be read whole before the text breaks down. */
  public Optional<KeyId> findKey(String text) {
    List<Field> fields = new ArrayList<>();
    try (JsonParser parser = LENIENT.createParser(text)) {
      parser.nextToken();
      for (String name;
          fields.size() < keyFields.size() && (name = parser.nextFieldName()) != null; ) {
        JsonToken kind = parser.nextToken();
        if (isKey(name, kind) && find(fields, name) == null) {
          String value = parser.getText();
          int end = (int) parser.currentLocation().getCharOffset();
          // The number 12 may be the start of 123, and U+FFFD stands for bytes that are not UTF-8.
          if (value.contains("\uFFFD")
              || (kind.isNumeric()
                  && !VALUE_END.matcher(text).region(end, text.length()).lookingAt())) {
            return Optional.empty();
          }
          fields.add(new Field(name, 0, 0, kind, value));
        }
        parser.skipChildren();
      }
      return Optional.of(idOf(keyOf(fields)));
    } catch (IOException | BadRowException e) {
      return Optional.empty();
    }
  }

  private boolean isKey(String name, JsonToken kind) {
    return kind.isScalarValue() && kind != JsonToken.VALUE_NULL && keyFields.contains(name);
  }

  private Row toRow(List<Field> fields) throws BadRowException {
    String key = keyOf(fields);
    Field mark = find(fields, DELETED);
    JsonToken deleted = mark == null ? JsonToken.VALUE_NULL : mark.kind();
    if (!deleted.isBoolean() && deleted != JsonToken.VALUE_NULL) {
      throw new BadRowException("its \"_deleted\" is neither true nor false");
    }
    if (mark != null) {
      fields.remove(mark);
      rewrite(0, fields);
    }
    byte[] json = out.toString().getBytes(UTF_8);
    long hash = ByteBuffer.wrap(sha256.digest(json)).getLong();
    return new Row(idOf(key), key, json, hash, deleted == JsonToken.VALUE_TRUE);
  }

  private KeyId idOf(String key) {
    return KeyId.read(ByteBuffer.wrap(sha256.digest(key.getBytes(UTF_8))));
  }

  private String keyOf(List<Field> fields) throws BadRowException {
    if (keyFields.size() == 1) {
      return keyPart(fields, keyFields.get(0));
    }
    StringJoiner key = new StringJoiner("\",\"", "[\"", "\"]");
    for (String name : keyFields) {
      key.add(new String(JsonStringEncoder.getInstance().quoteAsString(keyPart(fields, name))));
    }
    return key.toString();
  }

  private static String keyPart(List<Field> fields, String name) throws BadRowException {
    Field field = find(fields, name);
    if (field == null) {
      String alike =
          fields.stream()
              .filter(each -> each.name().strip().equalsIgnoreCase(name))
              .map(each -> " (it has \"" + each.name() + "\", but names must match exactly)")
              .findFirst()
              .orElse("");
      throw new BadRowException("it has no key field \"" + name + "\"" + alike);
    }
    String text = field.keyText();
    if (text == null) {
      throw new BadRowException(
          "its key field \"" + name + "\" is not a string, a number or a boolean");
    }
    return field.kind().isNumeric() ? numberAsKey(text) : text;
  }

  private static @Nullable Field find(List<Field> fields, String name) {
    for (Field field : fields) {
      if (field.name().equals(name)) {
        return field;
      }
    }
    return null;
  }

  private List<Field> writeObject(JsonParser parser, boolean top)
      throws IOException, BadRowException {
    int start = out.length();
    List<Field> fields = new ArrayList<>();
    boolean ordered = true;
    out.append('{');
    for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
      if (!fields.isEmpty()) {
        ordered &= fields.get(fields.size() - 1).name().compareTo(name) < 0;
        out.append(',');
      }
      int from = out.length();
      writeString(name);
      out.append(':');
      JsonToken kind = parser.nextToken();
      boolean isKey = top && isKey(name, kind);
      writeValue(parser, kind);
      fields.add(new Field(name, from, out.length(), kind, isKey ? parser.getText() : null));
    }
    out.append('}');
    if (!ordered) {
      fields.sort(BY_NAME);
      for (int i = 1; i < fields.size(); i++) {
        if (fields.get(i - 1).name().equals(fields.get(i).name())) {
          throw new BadRowException("it has the field \"" + fields.get(i).name() + "\" twice");
        }
      }
      // A top object that is to lose a field is rewritten once, by the caller.
      if (!top || find(fields, DELETED) == null) {
        rewrite(start, fields);
      }
    }
    return fields;
  }

  /** Replaces the object that ends the output with one of these fields, in this order. */
  private void rewrite(int start, List<Field> fields) {
    String written = out.substring(start);
    out.setLength(start + 1);
    for (Field field : fields) {
      if (out.length() > start + 1) {
        out.append(',');
      }
      out.append(written, field.start() - start, field.end() - start);
    }
    out.append('}');
  }

  private void writeValue(JsonParser parser, JsonToken kind) throws IOException, BadRowException {
    switch (kind) {
      case START_OBJECT -> writeObject(parser, false);
      case START_ARRAY -> {
        int first = out.append('[').length();
        for (JsonToken next = parser.nextToken();
            next != JsonToken.END_ARRAY;
            next = parser.nextToken()) {
          if (out.length() > first) {
            out.append(',');
          }
          writeValue(parser, next);
        }
        out.append(']');
      }
      case VALUE_STRING -> writeString(parser.getText());
      default -> out.append(parser.getText());
    }
  }

  private void writeString(String text) throws BadRowException {
    boolean plain = true;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      if (c < ' ' || c == '"' || c == '\\') {
        plain = false;
      } else if (Character.isSurrogate(c)) {
        // Encoding would turn it into a question mark.
        if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
          throw new BadRowException("a string in it holds half of a surrogate pair");
        }
        i++;
      }
    }
    out.append('"');
    if (plain) {
      out.append(text);
    } else {
      JsonStringEncoder.getInstance().quoteAsString(text, out);
    }
    out.append('"');
  }

  private static MessageDigest sha256() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }
}
