package dev.culvert.agent.publisher;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.proto.publishing.KeyId;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpoolIndexTest {
  @Test
  void itActsAsAMapOnTheHeapAndBeyond(@TempDir Path folder) {
    SpoolIndex index = new SpoolIndex(folder.resolve("keys"));
    Map<KeyId, Long> expected = new HashMap<>();
    Random random = new Random(3);
    for (int step = 0; step < 400_000; step++) {
      int n = random.nextInt(150_000);
      KeyId key = new KeyId(n, n / 3);
      if (random.nextInt(4) > 0) {
        expected.put(key, random.nextLong());
        index.put(key, expected.get(key), step, 10);
      } else if (expected.remove(key) != null) {
        index.remove(index.find(key));
      } else {
        assertThat(index.find(key)).isEqualTo(SpoolIndex.NONE);
      }
    }

    Map<KeyId, Long> held = new HashMap<>();
    for (int slot = index.slotFrom(0); slot != SpoolIndex.NONE; slot = index.slotFrom(slot + 1)) {
      held.put(index.key(slot), index.hash(index.find(index.key(slot))));
    }
    assertThat(held.equals(expected)).isTrue();
    assertThat(index.bytes()).isEqualTo(10L * expected.size());
    SpoolIndex rebuilt = new SpoolIndex(folder.resolve("other"));
    expected.forEach((key, hash) -> rebuilt.put(key, hash, 0, 0));
    assertThat(rebuilt.digest()).isEqualTo(index.digest());
    assertThat(folder).isEmptyDirectory();
  }
}
