package dev.culvert.proto.tunnel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Drives the rule with a model of a processor and a link, so no clock is involved. */
class CompressionLevelTest {
  private static final int BLOCK = 128 * 1024;

  private final CompressionLevel effort = new CompressionLevel();

  /**
   * The level of each block, when a byte takes this long to come from the source and to be sent.
   */
  private List<Integer> run(
      int blocks, double readNanos, double linkNanos, double shrink, boolean receiverBehind) {
    List<Integer> levels = new ArrayList<>();
    for (int block = 0; block < blocks; block++) {
      int level = effort.levelFor(BLOCK);
      boolean packed = level > 0 && effort.pays(BLOCK, (int) (BLOCK * shrink));
      long packing = level == 0 ? 0 : (long) (BLOCK * 3 * Math.pow(1.35, level - 1));
      long onLink = (long) (BLOCK * (packed ? shrink : 1) * linkNanos);
      // The kernel sends the last block while this one is read and compressed.
      long reading = (long) (BLOCK * readNanos);
      effort.spent(
          BLOCK, reading, packing, Math.max(BLOCK / 4, onLink - packing - reading), receiverBehind);
      levels.add(level);
    }
    return levels;
  }

  @Test
  void aNarrowLinkGetsHardCompressionAndAFastOneNone() {
    assertThat(run(100, 0, 400, 0.3, false).subList(50, 100)).allMatch(level -> level >= 9);
    assertThat(run(3000, 0, 1, 0.3, false).subList(2000, 3000)).containsOnly(0);
    assertThat(run(200, 0, 400, 0.3, false).subList(150, 200)).allMatch(level -> level >= 9);
  }

  @Test
  void fillingTheSocketsBufferIsNotTakenForAFastLink() {
    run(100, 0, 400, 0.3, false);
    assertThat(run(60, 0, 1, 0.3, false)).allMatch(level -> level >= 9);
  }

  @Test
  void aSlowSourceGetsTheLightestLevel() {
    assertThat(run(500, 100, 1, 0.3, false).subList(200, 500)).containsOnly(1);
  }

  @Test
  void aSlowReceiverIsNotTakenForANarrowLink() {
    assertThat(run(200, 0, 400, 0.3, true).subList(50, 200)).containsOnly(0);
  }

  @Test
  void bytesThatDoNotShrinkAreOnlySampledUntilTheyDo() {
    assertThat(run(2000, 0, 400, 1.0, false)).filteredOn(level -> level > 0).hasSizeBetween(10, 30);
    assertThat(run(200, 0, 400, 0.3, false).subList(170, 200)).allMatch(level -> level >= 9);
  }
}
