package dev.culvert.serve.commands;

import dev.culvert.cli.CommandProvider;
import dev.culvert.serve.ServeCommand;
import dev.culvert.serve.backup.BackupCommand;
import dev.culvert.serve.backup.RestoreCommand;
import java.util.List;

/** The commands that work on the platform's own machine, not through its API. */
public final class ServerCommands implements CommandProvider {
  @Override
  public List<Class<?>> commands() {
    return List.of(ServeCommand.class, BackupCommand.class, RestoreCommand.class);
  }
}
