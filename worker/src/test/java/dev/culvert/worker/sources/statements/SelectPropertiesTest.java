package dev.culvert.worker.sources.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.List;
import java.util.Random;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class SelectPropertiesTest {
  private static final List<String> GAPS = List.of(" ", "\t", "\r\n", "/**/", "/* ' */", "-- ;\n");
  private static final List<String> WRITES =
      List.of(
          "SELECT a INTO b FROM t",
          "SELECT a FROM t FOR UPDATE",
          "SELECT a ; DELETE FROM t",
          "WITH w AS ( DELETE FROM t ) SELECT a",
          "WITH w AS ( SELECT a ) INSERT t SELECT a");

  @Property(seed = "1", tries = 5000)
  void anyTextIsRefusedOrBecomesOneThatPassesUnchanged(
      @ForAll("syntaxes") Syntax syntax, @ForAll long seed) {
    String query = Fragments.around(new Random(seed), ", ");
    String text;
    try {
      text = Select.withMarkers(syntax, query).withLiteral("-1").stripTrailing();
    } catch (CulvertException e) {
      assertThat(e.code()).isEqualTo(ErrorCode.QUERY_NOT_READ_ONLY);
      return;
    }
    String wrapped = "SELECT * FROM (" + text + ") q";
    assertThat(Select.withoutMarkers(syntax, wrapped).text()).isEqualTo(wrapped);
  }

  @Property(seed = "2", tries = 1000)
  void aStringHidesWhateverItHolds(@ForAll("syntaxes") Syntax syntax, @ForAll long seed) {
    String content = Fragments.noise(new Random(seed), 12) + " INTO DELETE ?";
    String escaped = syntax == Syntaxes.MYSQL ? content.replace("\\", "\\\\") : content;
    String query = "SELECT '" + escaped.replace("'", "''") + "' WHERE a >";
    assertThat(Select.withMarkers(syntax, query + "?").withLiteral("1")).isEqualTo(query + " 1 ");
  }

  @Property(seed = "3", tries = 1000)
  void noSpacingCommentOrLetterCaseHidesAWrite(
      @ForAll("syntaxes") Syntax syntax, @ForAll long seed) {
    Random random = new Random(seed);
    StringBuilder query = new StringBuilder();
    for (char c : WRITES.get(random.nextInt(WRITES.size())).toCharArray()) {
      if (c == ' ') {
        query.append(GAPS.get(random.nextInt(GAPS.size())));
      } else {
        query.append(random.nextBoolean() ? Character.toLowerCase(c) : c);
      }
    }
    assertThatThrownBy(() -> Select.withMarkers(syntax, query.toString()))
        .hasMessageStartingWith("The query is not one read-only SELECT");
  }

  @Provide
  Arbitrary<Syntax> syntaxes() {
    return Arbitraries.of(Syntaxes.all());
  }
}
