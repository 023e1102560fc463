package dev.culvert.cli;

import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.Environment;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import picocli.CommandLine;

/** Lets tests in other packages parse a line of {@code culvert} without running it. */
public final class CommandTree {
  private CommandTree() {}

  public static CommandLine whole() {
    OutputStream nowhere = OutputStream.nullOutputStream();
    Cli cli =
        new Cli(new Environment(Map.of(), InputStream.nullInputStream(), nowhere, nowhere, false));
    return Main.allCommands(cli);
  }
}
