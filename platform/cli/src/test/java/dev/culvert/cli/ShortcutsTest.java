package dev.culvert.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.Environment;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;

/** A command that picocli is told of alone behaves as it does in the whole tree. */
class ShortcutsTest {
  private static final List<String> VALUES =
      List.of(
          "a",
          "7",
          "007",
          "12345678901",
          "",
          "a,b",
          "a=b",
          "true",
          "螺栓",
          "'q'",
          "\"q\"",
          "@f",
          "${x}",
          "-",
          "-1",
          "--",
          "--json",
          "--help",
          " 7");

  private final Cli cli = new Cli(environment(OutputStream.nullOutputStream()));
  private final CommandLine tree = configured(Main.allCommands(cli));

  @Test
  void aCommandAloneHasTheHelpThatItHasInTheTree() {
    assertThat(below(tree))
        .hasSizeGreaterThan(50)
        .allSatisfy(
            command -> {
              ByteArrayOutputStream out = new ByteArrayOutputStream();
              String line = String.join(" ", path(command)) + " --help";
              assertThat(Main.run(environment(out), line.split(" "))).isZero();
              assertThat(out.toString(UTF_8)).isEqualTo(command.getUsageMessage());
            });
  }

  @Test
  void aCommandAloneReadsTheValuesThatItReadsInTheTree() {
    Random random = new Random(9);
    int accepted = 0;
    for (CommandLine command : below(tree).toList()) {
      for (int i = 0; i < 20; i++) {
        List<String> line = line(command, random);
        Optional<NamedCommand> named = NamedCommand.find(Main.COMMANDS, line);
        Optional<Map<String, List<String>>> expected = values(tree, line);
        if (named.isPresent() && expected.isPresent()) {
          accepted++;
          CommandLine alone = configured(Main.alone(named.get(), cli));
          assertThat(values(alone, named.get().arguments())).as("%s", line).isEqualTo(expected);
        }
      }
    }
    assertThat(accepted).isGreaterThan(500);
  }

  @Test
  void aCommonOptionIsTakenAgainFurtherOnAndTheLastCounts() {
    assertThat(
            List.of(
                "--ontology a objects get Part 7 --ontology b",
                "--ontology=a objects --ontology b get Part 7",
                "--json --ontology a objects get --json Part 7 --ontology=b",
                "--json objects --json --ontology b get Part 7 --json",
                "--ontology b objects get Part -- --ontology"))
        .allSatisfy(
            text -> {
              String[] line = text.split(" ");
              tree.parseArgs(line);
              assertThat(cli.ontology()).contains("b");

              NamedCommand named = NamedCommand.find(Main.COMMANDS, List.of(line)).orElseThrow();
              Cli own = new Cli(environment(OutputStream.nullOutputStream()));
              Main.alone(named, own).parseArgs(named.arguments().toArray(String[]::new));
              assertThat(own.ontology()).contains("b");
            });
  }

  /** What the line gives each of its command's own arguments. Empty if it is wrong usage. */
  private static Optional<Map<String, List<String>>> values(CommandLine parser, List<String> line) {
    try {
      ParseResult result = parser.parseArgs(line.toArray(String[]::new));
      while (result.hasSubcommand()) {
        result = result.subcommand();
      }
      Map<String, List<String>> values = new HashMap<>();
      for (ArgSpec arg : result.matchedArgs()) {
        String name = arg instanceof OptionSpec option ? option.longestName() : arg.paramLabel();
        values.put(name, List.copyOf(arg.stringValues()));
      }
      values.keySet().removeAll(List.of("--json", "--ontology", "--help"));
      return Optional.of(values);
    } catch (ParameterException wrongUsage) {
      return Optional.empty();
    }
  }

  private static CommandLine configured(CommandLine parser) {
    return parser.setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);
  }

  /** Mostly right, with arguments in any order, and now and then one too few or too many. */
  private static List<String> line(CommandLine command, Random random) {
    List<List<String>> parts = new ArrayList<>();
    for (ArgSpec arg : command.getCommandSpec().args()) {
      int times =
          random.nextInt(12) == 0 ? random.nextInt(3) : arg.required() ? 1 : random.nextInt(4) / 3;
      for (int i = 0; i < times; i++) {
        String value = VALUES.get(random.nextInt(random.nextBoolean() ? 2 : VALUES.size()));
        if (!(arg instanceof OptionSpec option)) {
          parts.add(List.of(value));
        } else {
          String name = option.names()[random.nextInt(option.names().length)];
          parts.add(option.arity().max() == 0 ? List.of(name) : List.of(name, value));
        }
      }
    }
    Collections.shuffle(parts, random);
    List<String> line = new ArrayList<>(path(command));
    if (!parts.isEmpty() && random.nextInt(4) == 0) {
      line.addAll(random.nextInt(line.size()), parts.remove(0));
    }
    parts.forEach(line::addAll);
    return line;
  }

  private static List<String> path(CommandLine command) {
    return Stream.of(command.getCommandSpec().qualifiedName().split(" ")).skip(1).toList();
  }

  private static Stream<CommandLine> below(CommandLine group) {
    return group.getSubcommands().values().stream()
        .flatMap(command -> Stream.concat(Stream.of(command), below(command)));
  }

  private static Environment environment(OutputStream out) {
    return new Environment(Map.of(), InputStream.nullInputStream(), out, out, false);
  }
}
