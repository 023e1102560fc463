package dev.culvert.serve.logs;

import ch.qos.logback.classic.pattern.ThrowableHandlingConverter;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.IThrowableProxy;
import ch.qos.logback.classic.spi.StackTraceElementProxy;
import java.util.regex.Pattern;

/**
 * Stack traces for the log. Parsers and databases quote the value that they fail on, which may be a
 * row or a secret, so a message is cut at its first quotation mark or line end.
 */
public final class StackTraceConverter extends ThrowableHandlingConverter {
  private static final Pattern QUOTED =
      Pattern.compile("(?<!\\p{Alpha})[\"'].*|\\R.*", Pattern.DOTALL);

  /** What these quote is a name in the program. */
  private static final Pattern ABOUT_CODE =
      Pattern.compile("java\\.lang\\.(NullPointerException|\\w+Error)");

  @Override
  public String convert(ILoggingEvent event) {
    return event.getThrowableProxy() == null ? "" : describe(event.getThrowableProxy()) + "\n";
  }

  static String describe(IThrowableProxy thrown) {
    StringBuilder text = new StringBuilder(thrown.getClassName());
    String message = thrown.getMessage();
    if (message != null) {
      boolean harmless = ABOUT_CODE.matcher(thrown.getClassName()).matches();
      text.append(": ").append(harmless ? message : QUOTED.matcher(message).replaceFirst("[…]"));
    }
    StackTraceElementProxy[] frames = thrown.getStackTraceElementProxyArray();
    for (int i = 0; i < frames.length - thrown.getCommonFrames(); i++) {
      text.append("\n\t").append(frames[i]);
    }
    if (thrown.getCause() != null) {
      text.append("\nCaused by: ").append(describe(thrown.getCause()));
    }
    return text.toString();
  }
}
