package dev.culvert.proto.publishing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowParserTest {
  private static Row parse(String text, String... key) throws BadRowException {
    return new RowParser(List.of(key)).parse(ByteBuffer.wrap(text.getBytes(UTF_8)));
  }

  private static String canonical(String text) throws BadRowException {
    return new String(parse(text, "id").json(), UTF_8);
  }

  @Test
  void fieldsAreSortedAtEveryDepthAndNumbersKeepTheirSpelling() throws Exception {
    assertThat(canonical("{ \"z\": [ {\"b\": 1.10, \"a\": -0}, [] ], \"id\": 1, \"e\": 1E+400 }"))
        .isEqualTo("{\"e\":1E+400,\"id\":1,\"z\":[{\"a\":-0,\"b\":1.10},[]]}");
    String digits = "9".repeat(5000);
    assertThat(canonical("{\"id\":1,\"n\":" + digits + "}")).contains(digits);
  }

  @Test
  void aFieldsNameHasAThousandCharactersAtMost() throws Exception {
    String name = "车".repeat(1000);
    assertThat(canonical("{\"id\":1,\"" + name + "\":2}")).contains(name);
    assertThatThrownBy(() -> canonical("{\"id\":1,\"" + name + "x\":2}"))
        .hasMessageContaining("past a limit")
        .hasMessageEndingWith("(1000)");
  }

  @Test
  void stringsAreEscapedOnlyWhereJsonNeedsIt() throws Exception {
    assertThat(canonical("{\"id\":\"\\u8f66\\/\\u0000\\\"\\ud83d\\ude00\"}"))
        .isEqualTo("{\"id\":\"车/\\u0000\\\"😀\"}");
  }

  @Test
  void oneKeyHasOneIdentityHoweverItIsSpelled() throws Exception {
    for (String spelling : List.of("\"70\"", "70.0", "7e1", "700E-1")) {
      assertThat(parse("{\"id\":" + spelling + "}", "id").id())
          .isEqualTo(parse("{\"id\":70}", "id").id());
    }
    assertThat(parse("{\"id\":\"070\"}", "id").key()).isEqualTo("070");
    assertThat(parse("{\"id\":1e999999999}", "id").key()).isEqualTo("1e999999999");
  }

  @Test
  void thePartsOfACompositeKeyCannotRunTogether() throws Exception {
    Row one = parse("{\"a\":\"x\\\",\\\"y\",\"b\":\"z\"}", "a", "b");
    Row other = parse("{\"a\":\"x\",\"b\":\"y\\\",\\\"z\"}", "a", "b");
    assertThat(one.id()).isNotEqualTo(other.id());
    assertThat(parse("{\"b\":2,\"a\":true}", "a", "b").key()).isEqualTo("[\"true\",\"2\"]");
  }

  @Test
  void theDeletionMarkIsNoPartOfTheRow() throws Exception {
    assertThat(parse("{\"id\":1,\"_deleted\":true}", "id").deleted()).isTrue();
    assertThat(parse("{\"v\":2,\"_deleted\":false,\"id\":1}", "id"))
        .returns(false, Row::deleted)
        .returns(parse("{\"id\":1,\"v\":2}", "id").hash(), Row::hash);
    assertThat(canonical("{\"id\":1,\"v\":{\"_deleted\":true}}")).contains("_deleted");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"v":{"id":1}}              | no key field "id"
          {"ID":1}                    | it has "ID"
          {"id":null}                 | not a string, a number or a boolean
          {"id":[1]}                  | not a string, a number or a boolean
          {"id":1,"id":2}             | "id" twice
          {"id":1,"_deleted":"true"}  | neither true nor false
          {"id":1,"v":NaN}            | not JSON: Non-standard token
          {"id":"\\ud800"}            | half of a surrogate pair
          {"id":1}{"id":2}            | more than one value
          [1]                         | not an object
          """)
  void aBadRowSaysWhy(String text, String reason) {
    assertThatThrownBy(() -> parse(text, "id")).hasMessageContaining(reason);
  }

  @Test
  void bytesOfAnotherEncodingAreRefused() throws Exception {
    ByteBuffer gbk = ByteBuffer.wrap("{\"id\":\"车间\"}".getBytes("GBK"));
    assertThatThrownBy(() -> new RowParser(List.of("id")).parse(gbk)).hasMessage("it is not UTF-8");
  }

  @Property(tries = 200, seed = "5")
  void orderAndEscapesChangeNothingAndTheFormIsStable(
      @ForAll @Size(max = 6) Map<@StringLength(max = 4) String, @StringLength(max = 8) String> more,
      @ForAll Random random)
      throws Exception {
    List<String> fields = new ArrayList<>(List.of("\"id\":1"));
    more.forEach((name, value) -> fields.add(escaped("x" + name) + ": " + escaped(value)));
    Row row = parse("{" + String.join(",", fields) + "}", "id");
    Collections.shuffle(fields, random);
    assertThat(parse("{\r\n" + String.join(",\r\n", fields) + "}", "id").json())
        .isEqualTo(row.json());
    assertThat(parse(new String(row.json(), UTF_8), "id").hash()).isEqualTo(row.hash());
  }

  private static String escaped(String text) {
    return text.chars().mapToObj("\\u%04x"::formatted).collect(Collectors.joining("", "\"", "\""));
  }
}
