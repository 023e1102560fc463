package dev.culvert.packaging.shipping;

import dev.culvert.agent.cli.AgentMain;
import dev.culvert.cli.CommandTree;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** {@code scripts/reference}: a page for each program, made from picocli's model of it. */
final class Reference {
  private Reference() {}

  public static void main(String[] args) throws IOException {
    for (CommandLine program : programs()) {
      Files.writeString(file(program), page(program));
    }
  }

  static List<CommandLine> programs() {
    return List.of(CommandTree.whole(), new CommandLine(new AgentMain()));
  }

  /** A command, and all below it. */
  static Stream<CommandLine> tree(CommandLine command) {
    return Stream.concat(
        Stream.of(command), command.getSubcommands().values().stream().flatMap(Reference::tree));
  }

  static Path file(CommandLine program) {
    return Path.of("../docs/reference", program.getCommandName() + ".md");
  }

  /** packaging/manual.awk makes the manual page of this, and knows its few forms. */
  static String page(CommandLine program) {
    List<String> blocks = new ArrayList<>();
    blocks.add("<!-- Made by scripts/reference from the program's own definitions. -->");
    tree(program).forEach(command -> describe(command.getCommandSpec(), blocks));
    blocks.removeIf(String::isBlank);
    return String.join("\n\n", blocks) + "\n";
  }

  private static void describe(CommandSpec command, List<String> blocks) {
    int depth = Math.min(3, command.qualifiedName().split(" ").length);
    blocks.add("#".repeat(depth) + " " + command.qualifiedName());
    blocks.add(prose(command.usageMessage().description()));
    List<ArgSpec> own =
        command.args().stream().filter(arg -> !arg.hidden() && isOwn(arg, command)).toList();
    if (command.subcommands().isEmpty()) {
      blocks.add(fenced(synopsis(command, own)));
    }
    blocks.add(
        lines(
            own.stream()
                .filter(arg -> arg.description().length > 0)
                .map(arg -> "- `" + form(arg) + "`: " + prose(arg.description()))));
    blocks.add(
        lines(
            command.subcommands().values().stream()
                .map(CommandLine::getCommandSpec)
                .map(Reference::link)));
    String footer = String.format(Locale.ROOT, String.join("%n", command.usageMessage().footer()));
    blocks.add(footer.isBlank() ? "" : fenced(footer.strip()));
  }

  /** The options of every command are listed once, with the program. */
  private static boolean isOwn(ArgSpec arg, CommandSpec command) {
    return command.parent() == null
        || !(arg instanceof OptionSpec option)
        || !(option.inherited() || option.usageHelp() || option.versionHelp());
  }

  private static String link(CommandSpec command) {
    return "- [%s](#%s): %s"
        .formatted(
            command.name(),
            command.qualifiedName().replace(' ', '-'),
            prose(command.usageMessage().description()));
  }

  private static String synopsis(CommandSpec command, List<ArgSpec> args) {
    StringBuilder text = new StringBuilder(command.qualifiedName());
    for (ArgSpec arg : args) {
      String word =
          (arg.required() ? form(arg) : "[" + form(arg) + "]") + (arg.isMultiValue() ? "..." : "");
      boolean full = text.length() - text.lastIndexOf("\n") + word.length() > 72;
      text.append(full ? "\n    " : " ").append(word);
    }
    return text.toString();
  }

  private static String form(ArgSpec arg) {
    return arg instanceof OptionSpec option
        ? String.join("|", option.names())
            + (option.arity().max() > 0 ? " " + arg.paramLabel() : "")
        : arg.paramLabel();
  }

  private static String prose(String[] lines) {
    return String.join(" ", lines).replace("%n", " ").replaceAll("[*<~]", "\\\\$0");
  }

  private static String lines(Stream<String> lines) {
    return lines.collect(Collectors.joining("\n"));
  }

  private static String fenced(String text) {
    return "```text\n" + text + "\n```";
  }
}
