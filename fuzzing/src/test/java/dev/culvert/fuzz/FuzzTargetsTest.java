package dev.culvert.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What of fuzzing gives the same result on every run. {@code scripts/fuzz} does the rest. */
class FuzzTargetsTest {
  private static final int MUTANTS = 300;

  static Set<String> names() {
    return Fuzzer.TARGETS.keySet();
  }

  @ParameterizedTest
  @MethodSource("names")
  void holdsForItsSeedsItsPastFindingsAndMutantsOfThem(String name) throws Exception {
    Target target = Fuzzer.TARGETS.get(name).get();
    List<byte[]> inputs = new ArrayList<>(target.seeds());
    if (Files.exists(Fuzzer.FINDINGS.resolve(name))) {
      try (Stream<Path> files = Files.list(Fuzzer.FINDINGS.resolve(name))) {
        for (Path file : files.sorted().toList()) {
          inputs.add(Files.readAllBytes(file));
        }
      }
    }
    Random random = new Random(1);
    int given = inputs.size();
    for (int i = 0; i < MUTANTS; i++) {
      inputs.add(mutant(inputs.get(i % given), inputs.get(random.nextInt(given)), random));
    }

    for (byte[] input : inputs) {
      try {
        target.check(input);
      } catch (Exception | AssertionError e) {
        throw new AssertionError(name + " fails for " + HexFormat.of().formatHex(input), e);
      }
    }
  }

  @Test
  void everyFolderOfFindingsBelongsToATarget() {
    assertThat(Fuzzer.FINDINGS.toFile().list()).isSubsetOf(names());
  }

  @Test
  void jazzerDrivesATargetAndIsGuidedByItsCode() throws Exception {
    Outcome outcome =
        Fuzzer.jazzer("cursors", Scratch.folder("fuzz"), "-seed=1", "-runs=2000", "-timeout=200")
            .run();

    outcome.succeeded();
    assertThat(outcome.out() + outcome.err())
        .contains("Instrumented dev.culvert.objects.reading.PageTokens", "Done 2000 runs");
  }

  /** A few bytes give way to a few of another input's, or one bit is flipped. */
  private static byte[] mutant(byte[] input, byte[] other, Random random) {
    int at = random.nextInt(input.length);
    if (random.nextInt(3) == 0) {
      byte[] flipped = input.clone();
      flipped[at] ^= (byte) (1 << random.nextInt(8));
      return flipped;
    }
    int from = random.nextInt(other.length);
    return Bytes.concat(
        Arrays.copyOf(input, at),
        Arrays.copyOfRange(other, from, Math.min(other.length, from + random.nextInt(8))),
        Arrays.copyOfRange(input, Math.min(input.length, at + random.nextInt(8)), input.length));
  }
}
