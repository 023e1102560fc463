package dev.culvert.serve;

import static java.util.stream.Collectors.joining;

import dev.culvert.cli.client.CommandFailure;
import dev.culvert.cli.client.FailureLog;
import dev.culvert.serve.logs.JsonLog;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;
import picocli.CommandLine.Option;

/** The options of {@code serve} that say how it logs. */
public final class LogOptions implements FailureLog {
  enum Format {
    TEXT,
    JSON
  }

  @Option(
      names = "--log-format",
      paramLabel = "text|json",
      defaultValue = "${env:CULVERT_LOG_FORMAT:-text}",
      description = "How the log on standard error is written; or set CULVERT_LOG_FORMAT.")
  private Format format = Format.TEXT;

  private boolean applied;

  /** Call it before anything is logged. */
  void apply(Set<ProcessRole> roles) {
    apply(roles.stream().sorted().map(ProcessRole::toString).collect(joining(",")));
  }

  /** Logs why {@code serve} ended, if a person's form of that would break the log's format. */
  @Override
  public boolean reports(CommandFailure failure) {
    if (format == Format.TEXT) {
      return false;
    }
    if (!applied) {
      apply("serve");
    }
    log()
        .atError()
        .addKeyValue("code", failure.code())
        .addKeyValue("hint", failure.hint())
        .log(failure.getMessage());
    return true;
  }

  private void apply(String role) {
    applied = true;
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, fault) -> log().error("the thread {} failed", thread.getName(), fault));
    if (format == Format.JSON) {
      JsonLog.install(role);
    }
  }

  /** Not a constant, since describing the command must not start the logging library. */
  private static Logger log() {
    return LoggerFactory.getLogger(ServeCommand.class);
  }
}
