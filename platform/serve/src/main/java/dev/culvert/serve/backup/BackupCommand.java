package dev.culvert.serve.backup;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.CommandFailure;
import dev.culvert.store.json.Json;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "backup",
    description =
        "Save the whole platform of this machine to one file, whether or not it is running.",
    footer = {
      "%nThe backup holds the platform's keys and the admin's token.",
      "%nExamples:",
      "  culvert backup /var/backups/culvert.tar.zst",
      "  culvert backup - | gpg --encrypt --recipient ops > culvert.tar.zst.gpg"
    })
public final class BackupCommand implements Callable<Integer> {
  private static final String SECRETS =
      "It holds the admin's token and the keys that open every source's password, unencrypted. Guard it as you do them.";

  private final Cli cli;

  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "FILE", description = "Where to write it, or - for standard output.")
  private String file = "";

  @Mixin private DataOption data = new DataOption();

  public BackupCommand(Cli cli) {
    this.cli = cli;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    boolean piped = file.equals("-") || file.equals("/dev/stdout");
    if (piped && (cli.json() || System.console() != null)) {
      throw new ParameterException(
          spec.commandLine(),
          "a backup to standard output needs a pipe or a file there, and no --json");
    }
    Backup backup =
        new Backup(
            data.path(cli),
            DataOption.searchPath(cli),
            bytes -> cli.progress("Copied " + (bytes >> 20) + " MB"));
    Manifest manifest;
    try {
      manifest = piped ? backup.writeTo(cli.environment().out()) : save(backup, Path.of(file));
    } finally {
      cli.progress("");
    }
    if (!piped) {
      ObjectNode reply = Json.MAPPER.valueToTree(manifest);
      reply.put("file", file).put("bytes", Files.size(Path.of(file))).put("holdsSecrets", true);
      cli.print(
          reply, () -> "Saved the platform as of " + manifest.takenAt() + " to " + file + ".");
    }
    cli.note(SECRETS);
    return 0;
  }

  private static Manifest save(Backup backup, Path file) throws IOException, InterruptedException {
    if (Files.isDirectory(file)) {
      throw new CommandFailure(
          "INVALID_ARGUMENT",
          file + " is a directory",
          "Name a file in it, such as " + file.resolve("culvert.tar.zst") + ".");
    }
    if (Files.exists(file) && !Files.isRegularFile(file)) {
      // A pipe or a device cannot be replaced.
      try (OutputStream out = Files.newOutputStream(file)) {
        return backup.writeTo(out);
      }
    }
    return replace(backup, Files.exists(file) ? file.toRealPath() : file.toAbsolutePath());
  }

  /** The earlier file stays until the new one is whole and on the disk. */
  private static Manifest replace(Backup backup, Path file)
      throws IOException, InterruptedException {
    Path folder = file.resolveSibling("");
    if (!Files.isWritable(folder)) {
      throw new CommandFailure(
          "INVALID_ARGUMENT",
          "cannot write in " + folder,
          "Name a file in a directory that exists and can be written.");
    }
    // A temporary file is created with mode 0600.
    Path partial = Files.createTempFile(folder, ".culvert-", ".partial");
    partial.toFile().deleteOnExit();
    try (OutputStream out = Files.newOutputStream(partial)) {
      Manifest manifest = backup.writeTo(out);
      Disk.sync(partial);
      Files.move(partial, file, ATOMIC_MOVE);
      Disk.sync(folder);
      return manifest;
    } finally {
      Files.deleteIfExists(partial);
    }
  }
}
