package dev.culvert.datasets.storage;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** Where datasets are kept. Its text is how it is typed and stored. */
public sealed interface Place {
  /** {@link #uri} in SQL, of a row of {@code storage}. */
  String URI_SQL = "regexp_replace(location, '^/', 'file:///')";

  /** A directory, by its absolute path. */
  record Directory(Path path) implements Place {
    public Directory {
      path = path.toAbsolutePath().normalize();
    }

    @Override
    public String toString() {
      return path.toString();
    }

    @Override
    public String uri() {
      return "file://" + path;
    }
  }

  /**
   * The keys of a bucket that start with a prefix.
   *
   * @param prefix empty, or ends in a slash
   */
  record Prefix(String bucket, String prefix) implements Place {
    private static final Pattern BUCKET = Pattern.compile("[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]");
    private static final Pattern PART = Pattern.compile("(?!\\.+$)[\\w.=-]+");

    /** S3 allows 1,024 bytes in a key, and what follows the prefix takes up to 250. */
    private static final int LONGEST = 700;

    private static Prefix parse(String text) {
      List<String> parts = Splitter.on('/').splitToList(CharMatcher.is('/').trimTrailingFrom(text));
      if (text.contains("@")) {
        throw invalid(
            "a storage location holds no credentials",
            "Set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY for serve instead.");
      } else if (!BUCKET.matcher(parts.get(0)).matches()) {
        throw invalid(
            "\"" + parts.get(0) + "\" is not the name of a bucket",
            "Write s3://BUCKET/PREFIX. A server other than AWS's goes in AWS_ENDPOINT_URL.");
      } else if (text.length() > LONGEST || !parts.stream().allMatch(PART.asMatchPredicate())) {
        throw invalid(
            "the prefix in the bucket " + parts.get(0) + " cannot be used",
            "Use up to %s letters, digits and . _ = -, with single slashes between its parts."
                .formatted(LONGEST));
      }
      return new Prefix(
          parts.get(0), parts.stream().skip(1).map(it -> it + "/").collect(Collectors.joining()));
    }

    @Override
    public String toString() {
      return CharMatcher.is('/').trimTrailingFrom("s3://" + bucket + "/" + prefix);
    }
  }

  /** Reads {@code DIR} or {@code s3://BUCKET/PREFIX}. */
  static Place parse(String text) {
    if (text.regionMatches(true, 0, "s3://", 0, 5)) {
      return Prefix.parse(text.substring(5));
    } else if (text.isBlank() || text.matches("(?s)\\s*\\w[\\w+.-]*:/.*|.*\\p{Cntrl}.*")) {
      throw invalid(
          "the storage location is neither a directory nor an S3 prefix",
          "Write a path, or s3://BUCKET/PREFIX.");
    }
    return new Directory(Path.of(text));
  }

  /**
   * How Iceberg's files name it. An engine would look for a path without a scheme on its default
   * file system, such as HDFS. Nothing is escaped, since engines decode nothing.
   */
  default String uri() {
    return toString();
  }

  /** Whether the two are the same, or one lies inside the other. */
  default boolean overlaps(Place other) {
    String one = CharMatcher.is('/').trimTrailingFrom(toString()) + "/";
    String two = CharMatcher.is('/').trimTrailingFrom(other.toString()) + "/";
    return one.startsWith(two) || two.startsWith(one);
  }

  private static CulvertException invalid(String message, String hint) {
    return new CulvertException(ErrorCode.INVALID_ARGUMENT, message, hint);
  }
}
