package dev.culvert.store.connectivity;

import com.google.common.base.Splitter;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Certificates as people paste them. */
public final class PemText {
  private static final Pattern ON_ONE_LINE =
      Pattern.compile(
          "(-----BEGIN CERTIFICATE-----)([^\\n-]++)(-----END CERTIFICATE-----)(?:\\s|\\\\[rn])*+");

  private PemText() {}

  /**
   * With Unix line ends. A certificate whose line ends were dropped, turned into spaces or written
   * as {@code \n} gets them back.
   */
  public static String normal(String pem) {
    return ON_ONE_LINE
            .matcher(pem.replaceAll("\\r\\n?", "\n"))
            .replaceAll(
                found -> "$1\n" + Matcher.quoteReplacement(inLines(found.group(2))) + "\n$3\n")
            .strip()
        + "\n";
  }

  private static String inLines(String base64) {
    return String.join("\n", Splitter.fixedLength(64).split(base64.replaceAll("\\h|\\\\[rn]", "")));
  }
}
