package dev.culvert.datasets.engine;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.arrow.c.jni.JniWrapper;
import org.slf4j.LoggerFactory;

/**
 * DuckDB and Arrow unpack their libraries into the temp directory and delete them only at a clean
 * exit. A loaded library needs no name, so deleting it at once leaves nothing after a kill.
 */
public final class NativeLibraries {
  private static final Path MAPPED_FILES = Path.of("/proc/self/maps");
  private static final Pattern UNPACKED =
      Pattern.compile("/(libduckdb_java\\d+\\.so|jnilib-\\d+\\.tmp)$", Pattern.MULTILINE);

  static {
    try {
      Class.forName("org.duckdb.DuckDBNative");
      JniWrapper.get();
      if (Files.exists(MAPPED_FILES)) {
        Matcher library = UNPACKED.matcher(Files.readString(MAPPED_FILES, ISO_8859_1));
        while (library.find()) {
          Files.deleteIfExists(Path.of(System.getProperty("java.io.tmpdir"), library.group(1)));
        }
      }
    } catch (ClassNotFoundException e) {
      throw new IllegalStateException(e);
    } catch (IOException e) {
      LoggerFactory.getLogger(NativeLibraries.class).warn("cannot delete an unpacked library", e);
    }
  }

  private NativeLibraries() {}

  /** The class's initialiser does the work, once. */
  public static void load() {}
}
