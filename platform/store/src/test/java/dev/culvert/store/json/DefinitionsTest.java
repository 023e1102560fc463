package dev.culvert.store.json;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.types.ColumnType;
import java.util.List;
import java.util.Map;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefinitionsTest {
  enum Tls {
    VERIFY,
    OFF
  }

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
  @JsonSubTypes(@JsonSubTypes.Type(value = Mail.class, name = "email"))
  sealed interface Effect {}

  record Mail(String to) implements Effect {}

  record Sample(
      String query,
      @Nullable Tls tls,
      @Nullable Integer port,
      boolean strict,
      @Nullable Map<String, ColumnType> types,
      @Nullable List<Effect> effects) {}

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"query\": \"007\", \"tls\": \"OFF\", \"port\": 5, \"strict\": true}",
        "\uFEFF\r\n{\r\n\t\"query\": \"007\", \"tls\": \"off\", \"port\": \"5\", \"strict\": \"TRUE\"}\r\n\r\n",
        "query: '007'\ntls: off\nport: 5\nstrict: yes\ntypes:\n",
        "query: 007\ntls: off\nport: 05\nstrict: true\n",
        "\uFEFF# comment\r\n---\r\nquery: \"007\"\r\n\r\ntls: Off\r\nport: 5.0\r\nstrict: True\r\n---\r\n"
      })
  void filesAsPeopleSaveThemReadTheSame(String file) {
    assertThat(read(file)).isEqualTo(new Sample("007", Tls.OFF, 5, true, null, null));
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.10", "1e3", "0x1F", "1_000", "010", "True", "2020-01-01", "08:00"})
  void unquotedTextKeepsItsSpelling(String text) {
    assertThat(read("query: " + text).query()).isEqualTo(text);
  }

  @Test
  void aLeadingZeroIsNotOctal() {
    assertThat(read("query: q\nport: 010").port()).isEqualTo(10);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {"qeury": "q"} | unknown field "qeury"; the nearest known name is "query"
          {"query": "q", "effects": [{"type": "email", "too": 1}]} | "effects[0].too"; the nearest known name is "to"
          {"query": "q", "effects": [{"type": "sms"}]} | effects[0].type must be one of email
          {"query": "q", "effects": [null]} | effects[0] must be an object
          {"tls": "off"} | the field "query" is missing
          {"query": "q", "port": 1.5} | port must be a whole number
          {"query": "q", "port": 99999999999} | port must be a whole number
          {"query": "q", "port": 1e999999999} | port must be a whole number
          {"query": ["q"]} | query must be a single value
          {"query": "q", "types": {"a": "money"}} | types.a: "money" is not a type
          {"query": "q", "query": "r"} | Duplicate field 'query'
          {"query": "q"} {"query": "r"} | more follows the definition at line 1
          {"query": "q", | not valid JSON at line 1
          query: [a | not valid YAML at line 1
          types: {a: decimal(18,4)} | "4)" at line 1 is a name without a value: between { and }, a comma ends
          query: Pump #2 | query is cut short at line 1: YAML takes "#2" for a comment
          query: *other | the alias *other
          [1] | the definition must be an object
          `` | the definition is empty
          """)
  void aFaultIsNamedWithItsPlace(String file, String message) {
    CulvertException refusal = refusal(file.getBytes(UTF_8));
    assertThat(refusal.code()).isEqualTo(ErrorCode.INVALID_DEFINITION);
    assertThat(refusal).hasMessageContaining(message);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "query: q\ntls:~off",
        "query: q\ntls: ~off",
        "tls: off\nquery: q~\n",
        "types:\n~~a: long\nquery: q",
        "effects:\n-~type: email\nquery: q",
        "{\n~\"query\": \"q\"}",
        "{\n\"query\":~\"q\"}"
      })
  void aNoBreakSpaceIsNamedWithItsLine(String file) {
    assertThat(refusal(file.replace('~', '\u00A0').getBytes(UTF_8)))
        .hasMessageContaining("line 2 has the character U+00A0 (no-break space)");
  }

  @Test
  void anotherEncodingIsNamed() {
    assertThat(refusal("query: q".getBytes(UTF_16))).hasMessageContaining("not UTF-8");
  }

  @Test
  void sizeAndDepthAreLimited() {
    assertThat(read("{\"query\": \"" + "x".repeat(1_000_000) + "\"}").query()).hasSize(1_000_000);
    assertThat(refusal(new byte[(1 << 20) + 1])).hasMessageContaining("request-bytes");
    for (String start : List.of("{\"query\": ", "query: ")) {
      assertThat(refusal((start + "[".repeat(100_000)).getBytes(UTF_8)))
          .hasMessageContaining("request-depth");
    }
  }

  @Property(seed = "1", tries = 200)
  void anyTextSurvives(@ForAll String text) {
    Sample sample =
        new Sample(text, null, null, false, Map.of(text, ColumnType.LONG), List.of(new Mail(text)));
    assertThat(read(Json.write(sample))).isEqualTo(sample);
  }

  private static Sample read(String file) {
    return Definitions.read(file.getBytes(UTF_8), Sample.class, Limits.DEFAULTS);
  }

  private static CulvertException refusal(byte[] file) {
    return catchThrowableOfType(
        CulvertException.class, () -> Definitions.read(file, Sample.class, Limits.DEFAULTS));
  }
}
