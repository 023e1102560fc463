package dev.culvert.worker.sources.statements;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SelectTest {
  @ParameterizedTest
  @MethodSource(Syntaxes.ALL)
  void commentsAndOuterSemicolonsAreBlankedAndLinesKept(Syntax syntax) {
    Select select = Select.withoutMarkers(syntax, "\uFEFF-- a?\r\n;select/*;*/1;; -- done\r\n");
    assertThat(select.text()).isEqualTo("     \r\n select     1");
  }

  @ParameterizedTest
  @MethodSource(Syntaxes.ALL)
  void onlyMarkersOutsideQuotesAndCommentsAreBound(Syntax syntax) {
    Select select = Select.withMarkers(syntax, "SELECT '?', \"?\", a-? /*?*/FROM t WHERE b>?");
    assertThat(select.markers()).isEqualTo(2);
    assertThat(select.withLiteral("-1"))
        .isEqualTo("SELECT '?', \"?\", a- -1       FROM t WHERE b> -1 ");
    assertThatThrownBy(select::text).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void thePostgresOperatorIsDoubledOnlyWhereSomethingIsBound() {
    Select append = Select.withMarkers(Syntaxes.POSTGRES, "SELECT 1 WHERE doc ?? 'a' AND at >?");
    assertThat(append.markers()).isOne();
    assertThat(append.withLiteral("5")).isEqualTo("SELECT 1 WHERE doc ? 'a' AND at > 5 ");

    Select snapshot = Select.withoutMarkers(Syntaxes.POSTGRES, "SELECT doc ?| keys");
    assertThat(snapshot.text()).isEqualTo("SELECT doc ?| keys");
  }

  @ParameterizedTest
  @MethodSource("withoutQuestionMarkOperator")
  void aMarkerUnderSnapshotIsAFaultOfTheDefinition(Syntax syntax) {
    assertThatThrownBy(() -> Select.withoutMarkers(syntax, "SELECT 1\nWHERE a > ?"))
        .hasMessageContaining("line 2, column 11")
        .isInstanceOfSatisfying(
            CulvertException.class,
            e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_DEFINITION));
  }

  @Test
  void anEscapedQuoteIsSentDoubled() {
    assertThat(Select.withoutMarkers(Syntaxes.POSTGRES, "SELECT E'a''\\';\\\\'").text())
        .isEqualTo("SELECT E'a'''';\\\\'");
    assertThat(Select.withoutMarkers(Syntaxes.MYSQL, "SELECT 'a\\';', \"\\\"\\n\"").text())
        .isEqualTo("SELECT 'a'';', \"\"\"\\n\"");
  }

  @Test
  void twoMinusSignsNeverBecomeAMySqlComment() {
    assertThat(Select.withoutMarkers(Syntaxes.MYSQL, "SELECT 1 --;").text()).isEqualTo("SELECT 1");
    assertThat(Select.withMarkers(Syntaxes.MYSQL, "SELECT 1--?, 2--#\n3").withLiteral("7"))
        .isEqualTo("SELECT 1- - 7 , 2- - \n3");
  }

  @ParameterizedTest
  @MethodSource(Syntaxes.ALL)
  void aMegabyteOfNestingOverflowsNoStack(Syntax syntax) {
    String parentheses = "(".repeat(400_000) + "SELECT 1" + ")".repeat(400_000);
    String withs = "WITH a AS (".repeat(40_000) + "SELECT 1" + ") SELECT 1".repeat(40_000);
    assertThat(Select.withoutMarkers(syntax, parentheses).text()).isEqualTo(parentheses);
    assertThat(Select.withoutMarkers(syntax, withs).text()).isEqualTo(withs);
  }

  static List<Syntax> withoutQuestionMarkOperator() {
    return List.of(Syntaxes.MYSQL, Syntaxes.SQL_SERVER);
  }
}
