package dev.culvert.datasets.rows;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RowBatchTest {
  private static final List<Column> TEXT = List.of(new Column("note", ColumnType.STRING));

  @ParameterizedTest
  @ValueSource(strings = {"ff", "c080", "eda080", "6161616161616161e5b7", "f4908080"})
  void bytesThatAreNotUtf8AreRefused(String hex) {
    byte[] bytes = HexFormat.of().parseHex(hex);
    assertThatThrownBy(() -> new RowBatch(TEXT).column(0).putUtf8(bytes, 0, bytes.length))
        .hasMessageContaining("\"note\"");
  }

  @ParameterizedTest
  @ValueSource(strings = {"\uD83D", "a\uDE00b", "\uDE00\uD83D", "😀\uD83D"})
  void halfASurrogatePairIsRefused(String text) {
    assertThatThrownBy(() -> new RowBatch(TEXT).column(0).putString(text))
        .hasMessageContaining("not valid Unicode");
  }

  @Test
  void largeValuesFillABatchSooner() {
    RowBatch batch = new RowBatch(TEXT);
    batch.refill(RowSource.of(TEXT, Collections.nCopies(100, List.of("x".repeat(1 << 20)))));
    assertThat(batch.rows()).isEqualTo(2);
  }

  @Property(seed = "2")
  void aCommonRunEndsAtTheFirstDifferentRow(@ForAll Random random) {
    List<String> values = Arrays.asList(null, "", "a", "aa", "ab", "b");
    List<String> a = Stream.generate(() -> values.get(random.nextInt(6))).limit(30).toList();
    List<String> b = Arrays.asList(a.toArray(String[]::new));
    Collections.swap(b, random.nextInt(30), random.nextInt(30));
    int mismatch = Arrays.mismatch(a.toArray(), b.toArray());

    RowBatch shifted = batch(Stream.concat(Stream.of("other"), b.stream()));

    assertThat(RowEquality.commonRun(batch(a.stream()), 0, shifted, 1, 30))
        .isEqualTo(mismatch < 0 ? 30 : mismatch);
  }

  /** Stored key indexes hold these hashes: a change needs a new index format. */
  @Test
  void hashesStayAsTheyAre() {
    List<Column> key =
        List.of(TEXT.get(0), new Column("a", ColumnType.INTEGER), new Column("b", ColumnType.LONG));
    RowBatch batch = new RowBatch(key);
    batch.refill(RowSource.of(key, List.of(List.of("WO-2026-000123", -1, 7L))));
    assertThat(RowEquality.hashes(batch, new int[] {0, 1, 2}))
        .containsExactly(-279917884044294610L);
  }

  private static RowBatch batch(Stream<String> values) {
    RowBatch batch = new RowBatch(TEXT, 32);
    batch.refill(RowSource.of(TEXT, values.map(Collections::singletonList).toList()));
    return batch;
  }
}
