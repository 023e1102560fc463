package dev.culvert.agent.cli;

import java.util.Iterator;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Prints the completion script of the program that it is a command of. */
@Command(
    name = "completion",
    description = "Print the script that completes commands and options in a shell.",
    footer = {"%nIn ~/.bashrc:", "  source <(${ROOT-COMMAND-NAME} completion bash)"})
public final class CompletionCommand implements Runnable {
  private static final List<String> SHELLS = List.of("bash", "zsh");

  @Spec private CommandSpec spec;

  @Parameters(
      paramLabel = "SHELL",
      completionCandidates = Shells.class,
      description = "bash or zsh.")
  private String shell = "";

  static final class Shells implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return SHELLS.iterator();
    }
  }

  /** Picocli's one script serves both shells. */
  @Override
  public void run() {
    if (!SHELLS.contains(shell)) {
      throw new ParameterException(spec.commandLine(), "SHELL is bash or zsh, and not " + shell);
    }
    CommandSpec program = spec.root();
    String script = AutoComplete.bash(program.name(), program.commandLine());
    // Left to itself, it offers no file for an option that also takes "-", and so is not a Path.
    script = script.replace("compopt +o default", "compopt -o default");
    // Zsh expands no alias in a file that it loads by itself. Without it, compopt is passed over.
    spec.commandLine().getOut().println(script.replace("alias compopt=complete", ""));
  }
}
