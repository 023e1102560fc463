package dev.culvert.store.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.limits.Limits;
import java.util.List;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodeChecksTest {
  record Sample(
      @Nullable String name,
      @Code(CodeSyntax.SOURCE_SQL) @Nullable String query,
      @Code(CodeSyntax.DUCKDB_SQL) @Nullable String sql,
      @Code(CodeSyntax.CEL) @Nullable Map<String, String> set) {}

  @ParameterizedTest
  @ValueSource(
      strings = {
        "query: >\n  SELECT n FROM t -- note\n  WHERE n < 3\n",
        "name: 😀😀\r\nquery: >- # why\r\n  SELECT n FROM t -- note\r\n  WHERE n < 3",
        "query: !!str &a >\n  SELECT n FROM t # note\n  WHERE n < 3\n",
        "query: SELECT n FROM t -- note\n  WHERE n < 3",
        "query: 'SELECT ''a'' FROM t -- note\n  WHERE n < 3'",
        "query: \"SELECT \\\"a\\\"\\nFROM t -- note\n  WHERE n < 3\"",
        "query: >\n  SELECT 'it\\'s' FROM t -- note's\n  WHERE n < 3\n",
        "query: >\n  SELECT '\\' FROM t -- note\n  WHERE n < 3\n",
        "query: >\n  SELECT ARRAY[1, -- note\n  2]\n",
        "sql: >\n  FROM t -- note\n  -- more\n  WHERE n < 3\n",
        "set:\n  a: >\n    n > 1 // note\n    && n < 3\n"
      })
  void aCommentThatWouldSwallowCodeIsRefused(String file) {
    assertThatThrownBy(() -> read(file))
        .hasMessageMatching("(query|sql|set.a): YAML joins .* \"(--|#|//) note.*swallow.*");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "query: |\n  SELECT n FROM t -- note\n  WHERE n < 3\n",
        "query: >\n  SELECT n\n  FROM t -- note\n  -- more\n  /* and more */\n# YAML's\nname: n",
        "query: >\n  SELECT n FROM t -- note\n\n  WHERE n < 3\n",
        "query: >\n  SELECT n FROM t -- note\n    WHERE n < 3\n",
        "query: >\n  SELECT '--', \"a--b\", `#`, [a #], $$--$$ /* -- */\n  FROM t\n",
        "query: >\n  SELECT j #>> '{a}', j #- '{b}', order#\n  FROM t\n",
        "query: \"SELECT n -- note\\n\n  FROM t\"",
        "query: \"SELECT n -- a long \\\n  note\\nFROM t\"",
        "query: SELECT 'a' FROM t # YAML's comment",
        "query: SELECT '\\' FROM t # YAML's comment",
        "query: SELECT * FROM t # orders and lines",
        "query: SELECT * FROM t WHERE n = 1 # only open orders",
        "query: !!str SELECT 1",
        "set:\n  a: '!has(n)'\n  b: n > 0 && !done\n  c: |\n    !done",
        "query: SELECT '\u00A0' AS \"a\u00A0b\" -- c\u00A0d",
        "sql: >\n  SELECT #1, 7 // 2\n  FROM t\n",
        "set:\n  a: >\n    url == 'http://a' || n--1 > 0 || r'\\' == '//'\n    || b\n",
        "name: >\n  a -- b\n  c\n"
      })
  void whatIsHarmlessIsAccepted(String file) {
    assertThatCode(() -> read(file)).doesNotThrowAnyException();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "query: SELECT * FROM t WHERE name = 'Pump #2'",
        "query: SELECT * FROM t WHERE name = 'Pump # two'",
        "query: SELECT * FROM t WHERE j #> '{a}' IS NULL",
        "query: SELECT * FROM t WHERE n = 5 # 3",
        "query: SELECT * FROM t WHERE n = flags # mask",
        "query: SELECT * FROM t WHERE n = flags #t.mask AND m > 0",
        "query: SELECT * FROM t JOIN u ON t.n = u.n # \"Mask\"::int",
        "query: SELECT * FROM t WHERE 0 < n # abs(m)",
        "query: SELECT 1 AS id, 5 # ~n from t",
        "sql: FROM t ORDER BY n, #2",
        "set:\n  a: name == \"Pump #b\""
      })
  void aHashThatCutsCodeShortIsRefused(String file) {
    assertThatThrownBy(() -> read(file)).hasMessageContainingAll("is cut short at line", "\"#");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "set:\n  a: !has(n)",
        "set:\n  a: ! has(n)",
        "set:\n  a: !!done",
        "set:\n  a: ! true",
        "set: {a: !done , b: n}",
        "name: !Urgent order"
      })
  void aNegationThatYamlWouldDropIsRefused(String file) {
    assertThatThrownBy(() -> read(file))
        .hasMessageMatching("YAML takes \"!.*\" at line . for a tag.*");
  }

  @Test
  void aNoBreakSpaceBetweenWordsIsNamed() {
    assertThatThrownBy(() -> read("{\"query\": \"SELECT n\u00A0FROM t\"}"))
        .hasMessage("query has the character U+00A0 (no-break space) after \"SELECT n\"");
  }

  @Test
  void longCodeOfAnyKindIsRead() {
    for (String piece : List.of("'", "\\'", "$a$b", "/*", "[", "''' ", "a\n  ")) {
      String code = "'" + piece.repeat(50_000);
      assertThat(read("query: >\n  " + code + "\nset:\n a: >\n  " + code).query()).isNotEmpty();
    }
  }

  /** Each line's code is an x, and the value is YAML's own folding of the lines. */
  @Property(seed = "1", tries = 500)
  void foldedCodeIsRefusedExactlyIfSomeOfItIsLost(@ForAll("lines") List<String> lines) {
    String block = ": >\n  x\n  " + String.join("\n  ", lines) + "\n";
    if (code(read("name" + block).name()).equals(code("x\n" + String.join("\n", lines)))) {
      assertThatCode(() -> read("query" + block)).doesNotThrowAnyException();
    } else {
      assertThatThrownBy(() -> read("query" + block)).isInstanceOf(CulvertException.class);
    }
  }

  @Provide
  Arbitrary<List<String>> lines() {
    return Arbitraries.of("", "x", "  x", "x -- c", "  x -- it's", "-- c", "# c", "x '--'")
        .list()
        .ofMaxSize(6);
  }

  private static String code(String text) {
    return text.replaceAll("(-- |# ).*", "").replaceAll("\\s", "");
  }

  private static Sample read(String file) {
    return Definitions.read(file.getBytes(UTF_8), Sample.class, Limits.DEFAULTS);
  }
}
