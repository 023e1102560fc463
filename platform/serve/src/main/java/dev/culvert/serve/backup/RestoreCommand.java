package dev.culvert.serve.backup;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.CommandFailure;
import dev.culvert.serve.PrivateCluster;
import dev.culvert.store.formats.Schema;
import dev.culvert.store.json.Json;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.postgresql.ds.PGSimpleDataSource;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "restore",
    description = "Make a data directory from a backup. The directory must be new or empty.",
    footer = {
      "%nExamples:",
      "  culvert restore /var/backups/culvert.tar.zst --data /srv/culvert",
      "  gpg --decrypt culvert.tar.zst.gpg | culvert restore -"
    })
public final class RestoreCommand implements Callable<Integer> {
  private static final String SUSPENDED =
      "\nTokens, publish keys, agents and relays are suspended, since some may have been revoked after"
          + " the backup.\nOnce it runs, see them with culvert restored list, and then run: culvert restored confirm";

  private final Cli cli;

  @Parameters(paramLabel = "FILE", description = "The backup, or - for standard input.")
  private String file = "";

  @Mixin private DataOption data = new DataOption();

  @Option(
      names = "--keep-access",
      description =
          "Suspend no token, publish key, agent or relay. For moving a platform that has not run"
              + " since the backup.")
  private boolean keepAccess;

  public RestoreCommand(Cli cli) {
    this.cli = cli;
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    Path path = data.path(cli);
    NewDirectory.requireEmpty(path);
    Manifest manifest;
    try (InputStream in = open()) {
      ArchiveReader archive = new ArchiveReader(in, file.equals("-") ? "standard input" : file);
      manifest = archive.manifest();
      restore(archive, path);
    } finally {
      cli.progress("");
    }
    ObjectNode reply = Json.MAPPER.valueToTree(manifest);
    cli.print(
        reply.put("data", path.toString()).put("accessSuspended", !keepAccess),
        () -> "Restored the platform as of " + manifest.takenAt() + " into " + path + ".");
    cli.note(
        "Stop the old platform, then start this one at its relay address: culvert serve --data "
            + path
            + (keepAccess ? "" : SUSPENDED));
    return 0;
  }

  private InputStream open() throws IOException {
    if (file.equals("-")) {
      return cli.environment().in();
    }
    Path path = Path.of(file);
    if (!Files.isReadable(path) || Files.isDirectory(path)) {
      throw new CommandFailure(
          "INVALID_ARGUMENT",
          "cannot read " + file,
          "Give the path of a backup, or - for standard input.");
    }
    return new FileInputStream(path.toFile());
  }

  /** The dump is SQL, so none of it runs until the whole backup has been checked. */
  private void restore(ArchiveReader archive, Path path) throws IOException, InterruptedException {
    try (NewDirectory directory = new NewDirectory(path)) {
      cli.progress("Unpacking");
      archive.unpack(directory);
      cli.progress("Loading the database");
      load(
          directory.dump(), archive.manifest(), directory.startCluster(DataOption.searchPath(cli)));
      directory.keep();
    }
  }

  private void load(Path dump, Manifest manifest, PrivateCluster.Access cluster)
      throws IOException, InterruptedException {
    PGSimpleDataSource database = new PGSimpleDataSource();
    database.setUrl(cluster.url());
    try (Handle session = Jdbi.open(database)) {
      int installed = Manifest.postgresVersion(session);
      if (installed < manifest.postgresVersion()) {
        throw new CommandFailure(
            "CONFLICT",
            "the backup is from PostgreSQL %s, and the newest here is %s"
                .formatted(manifest.postgresVersion(), installed),
            "Install that version or a later one: sudo apt-get install postgresql-"
                + manifest.postgresVersion());
      }
      try (ClientProgram restore =
          new ClientProgram(
              cluster.client("pg_restore", "--exit-on-error", "--no-owner", dump.toString()))) {
        restore.awaitSuccess(
            "the database could not be loaded", "Nothing was restored. Check the free space.");
      }
      Schema.of(database);
      // Any storage outside this directory is the original's, which may still be running.
      session.execute("DELETE FROM storage_claim");
      // Tells afterMigrate.sql what happened. A move does not undo a restore that is yet to open.
      session.execute(
          "UPDATE last_opened SET database_id = ? WHERE database_id IS DISTINCT FROM ''",
          keepAccess ? "moved" : "");
      // A dump has no statistics, and the first queries would be planned without.
      session.execute("ANALYZE");
    }
  }
}
