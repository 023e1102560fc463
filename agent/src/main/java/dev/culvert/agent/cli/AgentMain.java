package dev.culvert.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.agent.control.AgentSettings;
import dev.culvert.agent.output.Output;
import dev.culvert.agent.publisher.PipeCommand;
import dev.culvert.proto.v1.WireFailure;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.RelayChannels;
import dev.culvert.proto.wire.WireException;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.security.Security;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;

/** {@code culvert-agent}: all that runs on site. */
@Command(
    name = "culvert-agent",
    description = "Connects this site to a Culvert platform. It dials out and listens on no port.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    versionProvider = AgentMain.Version.class,
    subcommands = {
      EnrollCommand.class,
      RunCommand.class,
      AllowCommand.class,
      DisallowCommand.class,
      ProxyCommand.class,
      DoctorCommand.class,
      PipeCommand.class,
      CompletionCommand.class,
    })
public final class AgentMain {
  /** Held here, as a logger that is collected forgets its level. */
  private static final java.util.logging.Logger GRPC_LOG =
      java.util.logging.Logger.getLogger("io.grpc");

  @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print one JSON object.")
  boolean json;

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {
        "culvert-agent " + AgentSettings.version() + ", protocol " + RelayChannels.PROTOCOL_VERSION
      };
    }
  }

  public static void main(String[] arguments) {
    // A name that is pointed at a new address must take effect with the next dial.
    Security.setProperty("networkaddress.cache.ttl", "0");
    Security.setProperty("networkaddress.cache.negative.ttl", "0");
    // gRPC warns, with a stack trace, of failures that the agent explains itself.
    GRPC_LOG.setLevel(java.util.logging.Level.SEVERE);
    System.setErr(new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8));
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    Output errors =
        new Output(
            out,
            Stream.of(arguments).takeWhile(word -> !word.equals("--")).anyMatch("--json"::equals));
    CommandLine line =
        new CommandLine(new AgentMain())
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .registerConverter(HostPort.class, AgentMain::target)
            .setParameterExceptionHandler((e, words) -> report(usage(e), 2, errors, err))
            .setExecutionExceptionHandler(
                (e, command, parsed) -> report(failure(e), 1, errors, err));
    System.exit(line.execute(arguments));
  }

  private static HostPort target(String text) {
    try {
      return HostPort.parse(text);
    } catch (IllegalArgumentException e) {
      throw new CommandLine.TypeConversionException(e.getMessage());
    }
  }

  private static WireException usage(ParameterException wrong) {
    String hint = "See `" + wrong.getCommandLine().getCommandSpec().qualifiedName() + " --help`.";
    if (wrong instanceof CommandLine.UnmatchedArgumentException unmatched
        && !unmatched.getSuggestions().isEmpty()) {
      hint = "Did you mean " + unmatched.getSuggestions().get(0) + "? " + hint;
    }
    String message = String.valueOf(wrong.getMessage());
    String masked = message.replaceAll("cv[ap]1_[\\w-]+", "...");
    return new WireException(
        "INVALID_ARGUMENT",
        masked,
        masked.equals(message) ? hint : "A token or key is never an argument. " + hint);
  }

  private static WireException failure(Exception thrown) {
    return WireException.from(thrown)
        .orElseGet(
            () ->
                new WireException(
                    "INTERNAL",
                    "The agent failed: " + thrown + ".",
                    "Report this, with the command that you ran."));
  }

  private static int report(WireException error, int exitCode, Output output, PrintWriter err) {
    WireFailure failure = error.failure();
    err.println("Error: " + failure.getMessage() + "\n" + failure.getHint());
    output.print(
        "",
        json -> {
          json.writeObjectFieldStart("error");
          json.writeStringField("code", failure.getCode());
          json.writeStringField("message", failure.getMessage());
          json.writeStringField("hint", failure.getHint());
          json.writeEndObject();
        });
    return exitCode;
  }
}
