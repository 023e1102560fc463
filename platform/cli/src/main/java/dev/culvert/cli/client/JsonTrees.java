package dev.culvert.cli.client;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.BooleanNode;
import com.fasterxml.jackson.databind.node.DecimalNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.NullNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.Map;

/**
 * Reads and writes the API's JSON. An ObjectMapper would do the same, but setting one up takes
 * longer than the rest of a command.
 */
public final class JsonTrees {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  private JsonTrees() {}

  public static ObjectNode object() {
    return JsonNodeFactory.instance.objectNode();
  }

  public static ArrayNode array() {
    return JsonNodeFactory.instance.arrayNode();
  }

  public static JsonNode read(InputStream in) throws IOException {
    try (JsonParser parser = JSON.createParser(in)) {
      return read(parser, parser.nextToken());
    }
  }

  private static JsonNode read(JsonParser parser, JsonToken token) throws IOException {
    if (token == JsonToken.START_OBJECT) {
      ObjectNode object = object();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        object.set(name, read(parser, parser.nextToken()));
      }
      return object;
    }
    if (token == JsonToken.START_ARRAY) {
      ArrayNode array = array();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        array.add(read(parser, parser.currentToken()));
      }
      return array;
    }
    if (token == null || token == JsonToken.VALUE_NULL) {
      return NullNode.getInstance();
    }
    if (token.isNumeric()) {
      return new WrittenNumber(parser.getText());
    }
    return token.isBoolean()
        ? BooleanNode.valueOf(parser.getBooleanValue())
        : TextNode.valueOf(parser.getText());
  }

  public static String write(JsonNode node, boolean indented) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = JSON.createGenerator(text)) {
      write(node, indented ? out.useDefaultPrettyPrinter() : out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(JsonNode node, JsonGenerator out) throws IOException {
    if (node.isObject()) {
      out.writeStartObject();
      for (Map.Entry<String, JsonNode> field : node.properties()) {
        out.writeFieldName(field.getKey());
        write(field.getValue(), out);
      }
      out.writeEndObject();
    } else if (node.isArray()) {
      out.writeStartArray();
      for (JsonNode element : node) {
        write(element, out);
      }
      out.writeEndArray();
    } else if (node.isTextual()) {
      out.writeString(node.textValue());
    } else {
      out.writeRawValue(node.isMissingNode() ? "null" : node.asText());
    }
  }

  /** Keeps a number's spelling: through a BigDecimal, -0.0 would lose its sign. */
  private static final class WrittenNumber extends DecimalNode {
    private static final long serialVersionUID = 1L;

    private final String text;

    WrittenNumber(String text) {
      super(new BigDecimal(text));
      this.text = text;
    }

    @Override
    public String asText() {
      return text;
    }
  }
}
