package dev.culvert.cli;

import dev.culvert.agent.cli.CompletionCommand;
import dev.culvert.agent.publisher.PipeCommand;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.Environment;
import java.io.InputStream;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;

/**
 * Prints, at packaging time, the commands and groups that only call the API. The launcher starts
 * those with a few jars, and {@code LauncherTest} checks that they need no others.
 */
public final class ClientCommands {
  private static final Set<Class<?>> NEED_EVERY_JAR =
      Stream.concat(
              CommandProvider.installed().stream(),
              Stream.of(PipeCommand.class, CompletionCommand.class))
          .collect(Collectors.toSet());

  private ClientCommands() {}

  public static void main(String[] args) {
    Cli cli =
        new Cli(
            new Environment(
                Map.of(), InputStream.nullInputStream(), System.out, System.err, false));
    clients(Main.allCommands(cli))
        .map(command -> command.getCommandSpec().qualifiedName().replaceFirst("culvert ", ""))
        .forEach(System.out::println);
  }

  /** A group of nothing but clients stands for them all. */
  private static Stream<CommandLine> clients(CommandLine command) {
    return isClient(command)
        ? Stream.of(command)
        : command.getSubcommands().values().stream().flatMap(ClientCommands::clients);
  }

  private static boolean isClient(CommandLine command) {
    return !NEED_EVERY_JAR.contains(command.getCommandSpec().userObject().getClass())
        && command.getSubcommands().values().stream().allMatch(ClientCommands::isClient);
  }
}
