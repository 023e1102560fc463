package dev.culvert.serve.logs;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.PrintStream;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import org.slf4j.LoggerFactory;

/** Writes the log as one JSON object a line. */
public final class JsonLog extends AppenderBase<ILoggingEvent> {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSSX").withZone(ZoneOffset.UTC);

  private final PrintStream out;
  private final String role;

  JsonLog(PrintStream out, String role) {
    this.out = out;
    this.role = role;
  }

  /** Takes over standard error: what a library prints there is logged too. */
  public static void install(String role) {
    Logger root = (Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME);
    JsonLog log = new JsonLog(System.err, role);
    log.setContext(root.getLoggerContext());
    log.start();
    root.detachAndStopAllAppenders();
    root.addAppender(log);
    System.setErr(
        new PrintStream(new PrintedLines(LoggerFactory.getLogger("stderr")), true, UTF_8));
  }

  @Override
  protected void append(ILoggingEvent event) {
    ObjectNode line = JsonNodeFactory.instance.objectNode();
    line.put("time", TIME.format(event.getInstant()));
    line.put("level", event.getLevel().toString());
    line.put("role", role);
    line.put("message", event.getFormattedMessage());
    event.getMDCPropertyMap().forEach(line::put);
    if (event.getKeyValuePairs() != null) {
      event.getKeyValuePairs().forEach(pair -> line.put(pair.key, String.valueOf(pair.value)));
    }
    line.put("logger", event.getLoggerName());
    if (event.getThrowableProxy() != null) {
      line.put("exception", StackTraceConverter.describe(event.getThrowableProxy()));
    }
    out.writeBytes((line + "\n").getBytes(UTF_8));
    out.flush();
  }
}
