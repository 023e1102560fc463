package dev.culvert.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;

/** Adds another module's commands to the program, when its jar is on the class path. */
public interface CommandProvider {
  List<Class<?>> commands();

  /** The commands of every provider. */
  static List<Class<?>> installed() {
    List<Class<?>> commands = new ArrayList<>();
    for (CommandProvider provider : ServiceLoader.load(CommandProvider.class)) {
      commands.addAll(provider.commands());
    }
    return commands;
  }
}
