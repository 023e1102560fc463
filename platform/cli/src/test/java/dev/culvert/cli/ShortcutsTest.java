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
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The two quick ways to a command read a line as picocli does with the whole tree. */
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
  private final CommandLine tree =
      Main.allCommands(cli).setExpandAtFiles(false).setCaseInsensitiveEnumValuesAllowed(true);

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
  void aPlainCallHasTheValuesThatPicocliReads() {
    Random random = new Random(9);
    int plain = 0;
    for (CommandLine command : below(tree).toList()) {
      for (int i = 0; i < 100; i++) {
        List<String> line = line(command, random);
        Optional<PlainCall> call = read(line);
        if (call.isPresent()) {
          plain++;
          cli.useOntology(null);
          List<CommandLine> parsed =
              tree.parseArgs(line.toArray(String[]::new)).asCommandLineList();
          CommandSpec spec = parsed.get(parsed.size() - 1).getCommandSpec();
          assertThat(call.get().method()).as("%s", line).isEqualTo(spec.userObject());
          assertThat(call.get().ontology()).as("%s", line).isEqualTo(cli.ontology().orElse(null));
          assertThat(call.get().values())
              .as("%s", line)
              .usingRecursiveComparison()
              .isEqualTo(values(spec));
        }
      }
    }
    assertThat(plain).isGreaterThan(500);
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

  @Test
  void theEverydayLinesArePlain() {
    assertThat(
            List.of(
                "objects get Part 7",
                "--json --ontology plant objects get Part 7 --fresh",
                "objects list Part --where a=b --limit 5",
                "connectivity agent list",
                "object-types put --file - --dry-run",
                "connectivity execute erp parts --wait"))
        .allMatch(line -> read(List.of(line.split(" "))).isPresent());
  }

  /** What picocli would call the method with. It adds a mixin's options in the mixin's place. */
  private static List<Object> values(CommandSpec spec) {
    List<Object> values = new ArrayList<>();
    for (ArgSpec arg : spec.args()) {
      CommandSpec mixin =
          spec.mixins().values().stream()
              .filter(m -> m.args().contains(arg))
              .findAny()
              .orElse(null);
      if (mixin == null && !arg.inherited()) {
        values.add(arg.getValue());
      } else if (mixin != null && !values.contains(mixin.userObject())) {
        values.add(mixin.userObject());
      }
    }
    return values;
  }

  private static Optional<PlainCall> read(List<String> line) {
    return NamedCommand.find(Main.COMMANDS, line).flatMap(PlainCall::read);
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
