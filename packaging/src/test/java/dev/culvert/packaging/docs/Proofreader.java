package dev.culvert.packaging.docs;

import dev.culvert.agent.cli.AgentMain;
import dev.culvert.cli.CommandTree;
import dev.culvert.proto.wire.HostPort;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.commonmark.node.Code;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;

/** Finds what is wrong with a page without running it. */
final class Proofreader {
  private static final String WORD = "(?:'[^']*'|\"[^\"]*\"|[^\\s'\"|;&<>()#])";
  private static final String LEAD_IN =
      "sudo(?: +-[ug] +\\S+| +-\\S+)*|env|exec|do|then|\\w+=\\S*|ExecStart=|"
          + "docker compose (?:exec|run)(?: +-\\S+)* +\\S+";

  /** A program of ours where a shell expects a command, and its words up to any redirection. */
  private static final Pattern COMMAND =
      Pattern.compile(
          "(?m)(?:^|[|;&(]|^ExecStart=) *(?:(?:%s) +)*(?:\\S*/bin/)?(culvert(?:-agent)?)((?: +%s+)+)"
              .formatted(LEAD_IN, WORD));

  /** A relative path at the start of a line. */
  private static final Pattern PATH = Pattern.compile("(?m)^[\\w.-]+/[\\w./-]*");

  private final CommandSpec platform = parser("culvert").getCommandSpec();
  private final CommandSpec agent = parser("culvert-agent").getCommandSpec();

  List<String> faults(Page page) throws IOException {
    List<String> faults = new ArrayList<>();
    for (Page.Step step : page.steps()) {
      String place = page + ":" + step.line() + ": ";
      if (step.kind() == Page.Kind.FAULTY) {
        faults.add(place + step.text());
      } else if (step.kind() == Page.Kind.NOT_RUN) {
        for (MatchResult command : commands(step.text())) {
          unparsable(command).ifPresent(fault -> faults.add(place + fault));
        }
        missingPaths(page, step.text()).forEach(fault -> faults.add(place + fault));
      }
    }
    for (Code span : page.codeSpans()) {
      String place = page + ":" + Page.line(span) + ": ";
      for (MatchResult command : commands(spelledOut(span.getLiteral()))) {
        unknownName(command).ifPresent(fault -> faults.add(place + fault));
      }
      missingPaths(page, span.getLiteral()).forEach(fault -> faults.add(place + fault));
    }
    for (String destination : page.destinations()) {
      if (!destination.matches("\\w+:.*") && !leadsSomewhere(page, destination)) {
        faults.add(page + ": the link " + destination + " leads nowhere");
      }
    }
    return faults;
  }

  /** Prose puts what is optional in brackets, and may leave out the words before a command. */
  private String spelledOut(String span) {
    String line = span.replaceAll("[\\[\\]]", "");
    String first = line.split(" ")[0];
    CommandLine named = platform.subcommands().get(first);
    if (named != null && (!named.getSubcommands().isEmpty() || line.contains(" --"))) {
      return "culvert " + line;
    }
    return first.equals("explore") ? "culvert connectivity " + line : line;
  }

  private static List<MatchResult> commands(String shell) {
    return COMMAND.matcher(shell.replace("\\\n", " ")).results().toList();
  }

  private static List<String> arguments(MatchResult command) {
    return Pattern.compile(WORD + "+")
        .matcher(command.group(2))
        .results()
        .map(word -> word.group().replaceAll("^['\"]|['\"]$", ""))
        .toList();
  }

  private static CommandLine parser(String program) {
    CommandLine line =
        program.equals("culvert") ? CommandTree.whole() : new CommandLine(new AgentMain());
    return line.registerConverter(HostPort.class, HostPort::parse)
        // The installed agent's command gives it its home.
        .setDefaultValueProvider(
            arg -> arg instanceof OptionSpec it && it.longestName().equals("--home") ? "." : null)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true);
  }

  private static Optional<String> unparsable(MatchResult command) {
    try {
      parser(command.group(1)).parseArgs(arguments(command).toArray(String[]::new));
      return Optional.empty();
    } catch (ParameterException e) {
      return Optional.of(command.group(1) + command.group(2) + ": " + e.getMessage());
    }
  }

  /** Prose leaves arguments out and has placeholders for others, so only the names are checked. */
  private Optional<String> unknownName(MatchResult command) {
    CommandSpec spec = command.group(1).equals("culvert") ? platform : agent;
    boolean isValue = false;
    for (String word : arguments(command).stream().takeWhile(each -> !each.equals("--")).toList()) {
      if (word.matches("--?[a-z].*")) {
        OptionSpec option = spec.optionsMap().get(word.split("=")[0]);
        if (option == null) {
          return Optional.of(spec.qualifiedName() + " has no option " + word);
        }
        isValue = option.arity().min() > 0 && !word.contains("=");
      } else if (isValue) {
        isValue = false;
      } else if (spec.subcommands().containsKey(word)) {
        spec = spec.subcommands().get(word).getCommandSpec();
      } else if (word.matches("[a-z][a-z-]*") && spec.positionalParameters().isEmpty()) {
        return Optional.of(spec.qualifiedName() + " has no command " + word);
      }
    }
    return Optional.empty();
  }

  private static List<String> missingPaths(Page page, String text) {
    return PATH.matcher(text)
        .results()
        .map(MatchResult::group)
        .filter(path -> isOfTheSources(page, path) && Files.notExists(Page.CHECKOUT.resolve(path)))
        .map(path -> "there is no " + path)
        .toList();
  }

  /** The manual also names paths in a data directory, and those that a build makes. */
  private static boolean isOfTheSources(Page page, String path) {
    return page.file().equals(Page.CONTRIBUTING)
        || (Files.isDirectory(Page.CHECKOUT.resolve(path.split("/")[0]))
            && !path.contains("/target/"));
  }

  private static boolean leadsSomewhere(Page page, String destination) throws IOException {
    String[] parts = destination.split("#", 2);
    Path target = parts[0].isEmpty() ? page.file() : page.file().resolveSibling(parts[0]);
    if (parts.length == 1 || !Files.isRegularFile(target)) {
      return parts.length == 1 && Files.exists(target);
    }
    return Page.read(target).anchors().contains(parts[1]);
  }
}
