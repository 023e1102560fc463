package dev.culvert.cli;

import com.google.common.base.Throwables;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.CommandFailure;
import dev.culvert.cli.client.FailureLog;
import dev.culvert.cli.client.JsonTrees;
import dev.culvert.proto.wire.WireException;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.errors.Faults;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Reports what ended a command: the thing, the cause and the next step, and no stack trace. */
final class FailureReport
    implements CommandLine.IParameterExceptionHandler, CommandLine.IExecutionExceptionHandler {
  /** What a shell reports for a program whose reader, such as {@code head}, has had enough. */
  private static final int BROKEN_PIPE = 141;

  private final Cli cli;

  FailureReport(Cli cli) {
    this.cli = cli;
  }

  @Override
  public int handleParseException(ParameterException e, String[] args) {
    CommandLine command = e.getCommandLine();
    if (!cli.json() && String.valueOf(e.getMessage()).startsWith("Missing required subcommand")) {
      command.usage(command.getErr());
      return CommandLine.ExitCode.USAGE;
    }
    List<String> near =
        e instanceof UnmatchedArgumentException unmatched ? unmatched.getSuggestions() : List.of();
    String suggestion =
        near.isEmpty()
            ? ""
            : near.stream().limit(3).collect(Collectors.joining(" or ", "Did you mean ", "? "));
    report(
        command,
        new CommandFailure(
            "INVALID_ARGUMENT",
            String.valueOf(e.getMessage()),
            suggestion + "See: " + command.getCommandSpec().qualifiedName() + " --help"));
    return CommandLine.ExitCode.USAGE;
  }

  @Override
  public int handleExecutionException(
      Exception e, CommandLine command, CommandLine.ParseResult parsed) {
    if (e instanceof CommandFailure failure) {
      report(command, failure);
    } else if ("Broken pipe".equals(Throwables.getRootCause(e).getMessage())) {
      return BROKEN_PIPE;
    } else {
      report(command, explain(e));
    }
    return CommandLine.ExitCode.SOFTWARE;
  }

  private static CommandFailure explain(Exception e) {
    if (e instanceof WireException wire) {
      return new CommandFailure(wire.code(), wire.failure().getMessage(), wire.failure().getHint());
    }
    if (e instanceof IOException || e instanceof UncheckedIOException) {
      Throwable cause = Throwables.getRootCause(e);
      return new CommandFailure(
          "UNAVAILABLE",
          "cannot read or write: "
              + cause.getMessage()
              + " ("
              + cause.getClass().getSimpleName()
              + ")",
          "Check the path, its permissions and the free space.");
    }
    Failure failure = Faults.explain(e).failure();
    return new CommandFailure(failure.code().name(), failure.message(), failure.hint());
  }

  private void report(CommandLine command, CommandFailure failure) {
    boolean logged =
        command.getMixins().values().stream()
            .anyMatch(mixin -> mixin instanceof FailureLog log && log.reports(failure));
    if (cli.json()) {
      cli.println(JsonTrees.write(failure.body(), true));
    } else if (!logged) {
      cli.note("error (" + failure.code() + "): " + failure.getMessage() + "\n" + failure.hint());
    }
  }
}
