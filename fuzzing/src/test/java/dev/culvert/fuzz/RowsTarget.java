package dev.culvert.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.culvert.proto.publishing.BadRowException;
import dev.culvert.proto.publishing.Row;
import dev.culvert.proto.publishing.RowParser;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** A published row keeps what Jackson reads in its text, in a form that is its own form again. */
final class RowsTarget implements Target {
  private static final JsonMapper JACKSON =
      JsonMapper.builder(RowParser.newJsonFactory())
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  @Override
  public void check(byte[] input) throws IOException, BadRowException {
    for (List<String> key : List.of(List.of("id"), List.of("id", "b"))) {
      RowParser parser = new RowParser(key);
      Row row;
      try {
        row = parser.parse(ByteBuffer.wrap(input));
      } catch (BadRowException e) {
        assertThat(e.getMessage()).matches("(?s)(it|its|a string) .*");
        continue;
      }
      ObjectNode expected = (ObjectNode) JACKSON.readTree(new String(input, UTF_8));
      JsonNode deleted = expected.remove("_deleted");
      assertThat(row.deleted()).isEqualTo(deleted != null && deleted.asBoolean());
      assertThat(JACKSON.readTree(row.json())).isEqualTo(expected);

      Row again = parser.parse(ByteBuffer.wrap(row.json()));
      assertThat(again.json()).isEqualTo(row.json());
      assertThat(again.id()).isEqualTo(row.id());
      assertThat(again.hash()).isEqualTo(row.hash());
    }
  }

  @Override
  public List<byte[]> seeds() {
    return Target.texts(
        "{\"id\": 7.0e1, \"b\": \"\\u00e9\\n\\ud83d\\ude00\", \"_deleted\": true}",
        "{\"z\":[1,{\"y\":null,\"x\":[]}],\"b\":false,\"id\":\"é\\\"\",\"a\":-0.10}");
  }
}
