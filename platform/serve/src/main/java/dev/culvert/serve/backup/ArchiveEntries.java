package dev.culvert.serve.backup;

import com.google.common.hash.HashCode;
import java.util.regex.Pattern;

/**
 * What a backup holds. It is a tar file under zstd, which begins with the {@link Manifest} and ends
 * with the number of its files. Neither writing nor reading it needs to seek, or to remember more
 * than one list of checksums.
 */
final class ArchiveEntries {
  static final String MANIFEST = "manifest.json";
  static final String END = "end";

  /** The dump, in numbered pieces, since a tar entry's size comes before its bytes. */
  static final String DATABASE = "database/";

  /** Numbered lists for {@code sha256sum}, each of the files since the last. */
  static final String CHECKSUMS = "checksums/";

  static final int FILES_A_LIST = 1000;

  private static final String PART = "/(?!\\.)[^/\\\\\\p{Cntrl}]{1,255}";
  private static final Pattern FILE =
      Pattern.compile("format|admin\\.token|keys" + PART + "|datasets(" + PART + "){1,4}");

  private ArchiveEntries() {}

  /** Whether a data directory's file of this name can be in a backup. None leads out of it. */
  static boolean isFile(String name) {
    return FILE.matcher(name).matches();
  }

  static String checksumLine(HashCode sha256, String name) {
    return sha256 + "  " + name + "\n";
  }
}
