package dev.culvert.datasets.storage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.datasets.engine.SpillSpace;
import dev.culvert.datasets.storage.FileCache.Copy;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileCacheTest {
  private static final int BOUND = 300;

  @TempDir Path folder;

  /** Threads pin, fill, forget and let go of a few files. A third of the downloads break off. */
  @Test
  void aPinnedCopyIsWholeAndTheRestStayWithinTheBound() throws IOException {
    FileCache cache = new FileCache(new SpillSpace(folder), BOUND);

    Transfers.forEach(List.of(1, 2, 3, 4), () -> {}, seed -> use(cache, new Random(seed)));

    try (Stream<Path> files = Files.walk(folder)) {
      assertThat(files.filter(Files::isRegularFile).mapToLong(it -> it.toFile().length()).sum())
          .isLessThanOrEqualTo(BOUND);
    }
  }

  private static void use(FileCache cache, Random random) {
    int whole = 0;
    for (int i = 0; i < 2000; i++) {
      String name = Integer.toString(random.nextInt(8));
      String text = name.repeat(100);
      Copy copy = cache.pin(name);
      try {
        cache.fill(copy, path -> download(path, text, random.nextInt(3) == 0));
        if (random.nextInt(10) == 0) {
          cache.forget(name);
        }
        assertThat(copy.path()).hasContent(text);
        whole++;
      } catch (CulvertException e) {
        assertThat(e).hasMessage("broke off");
      } finally {
        cache.unpin(List.of(copy));
      }
    }
    assertThat(whole).isPositive();
  }

  private static boolean download(Path path, String text, boolean breaks) {
    try {
      Files.writeString(path, breaks ? text.substring(50) : text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (breaks) {
      throw new CulvertException(ErrorCode.UNAVAILABLE, "broke off", "");
    }
    return true;
  }
}
