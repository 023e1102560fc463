package dev.culvert.serve.backup;

import dev.culvert.cli.Version;
import dev.culvert.cli.client.SavedLogin;
import dev.culvert.serve.DataDirectory;
import dev.culvert.serve.PrivateCluster;
import dev.culvert.store.backups.BackupHold;
import dev.culvert.store.database.AdvisoryLock;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.formats.Schema;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * Copies a data directory as of one moment. The dump and the list of the datasets' files come from
 * one snapshot of the database. Those files never change, and a hold keeps them from being swept.
 */
final class Backup {

  private final Path data;
  private final String searchPath;
  private final LongConsumer progress;

  /** Refuses a directory that does not hold a whole platform. */
  Backup(Path data, String searchPath, LongConsumer progress) throws IOException {
    this.data = data;
    this.searchPath = searchPath;
    this.progress = progress;
    try {
      Files.newInputStream(data.resolve(DataDirectory.FORMAT_FILE)).close();
    } catch (NoSuchFileException e) {
      throw new CulvertException(
          ErrorCode.NOT_FOUND,
          data + " is not a data directory of Culvert",
          "Give --data as culvert serve has it.",
          e);
    } catch (AccessDeniedException e) {
      throw new CulvertException(
          ErrorCode.FORBIDDEN,
          data + " belongs to another user",
          "Run this as the user who runs culvert serve, or as root.",
          e);
    }
    Optional<String> outside = DataDirectory.outsidePart(data);
    if (outside.isPresent()
        || Files.notExists(data.resolve(PrivateCluster.FOLDER_NAME).resolve("data"))) {
      throw notWhole("the platform's " + outside.orElse("database"));
    }
  }

  /** Closes the output if it succeeds. */
  Manifest writeTo(OutputStream out) throws IOException, InterruptedException {
    Optional<DataDirectory> stopped = DataDirectory.openIfFree(data);
    if (stopped.isEmpty()) {
      return writeTo(out, PrivateCluster.runningIn(data, searchPath));
    }
    try (DataDirectory directory = stopped.get();
        PrivateCluster cluster = PrivateCluster.start(directory, searchPath)) {
      return writeTo(out, cluster.access());
    }
  }

  private Manifest writeTo(OutputStream out, PrivateCluster.Access cluster)
      throws IOException, InterruptedException {
    PGSimpleDataSource database = new PGSimpleDataSource();
    database.setUrl(cluster.url());
    try (Handle session = Jdbi.open(database)) {
      Schema.of(database);
      BackupHold.take(session);
      // A rotation changes the keys and what they sealed together.
      AdvisoryLock.KEYS.shareForSession(session);
      return copy(out, cluster, session);
    }
  }

  private Manifest copy(OutputStream out, PrivateCluster.Access cluster, Handle session)
      throws IOException, InterruptedException {
    session.execute("BEGIN ISOLATION LEVEL REPEATABLE READ");
    String snapshot = session.select("SELECT pg_export_snapshot()").mapTo(String.class).one();
    refuseOtherStorage(session);
    Manifest manifest = describe(session);
    DatasetFiles datasets = DatasetFiles.list(session);

    ArchiveWriter archive = new ArchiveWriter(out, manifest, progress);
    addSecrets(archive);
    AdvisoryLock.KEYS.unshare(session);
    try (ClientProgram dump =
        new ClientProgram(
            cluster.client(
                "pg_dump", "--format=custom", "--compress=0", "--snapshot=" + snapshot))) {
      archive.addDatabase(dump.output());
      dump.awaitSuccess("the database could not be dumped", "Try again.");
    }
    // An open snapshot keeps PostgreSQL from clearing old rows, and the files may take long.
    session.execute("COMMIT");
    datasets.addTo(archive, data);
    archive.finish();
    return manifest;
  }

  private void refuseOtherStorage(Handle session) {
    Optional<String> other =
        session
            .select(
                """
                SELECT api_name FROM storage JOIN ontology ON rid = ontology_rid
                WHERE takes_new OR id IN (SELECT storage_id FROM dataset) ORDER BY 1 LIMIT 1
                """)
            .mapTo(String.class)
            .findOne();
    if (other.isPresent()) {
      throw notWhole("the storage of the ontology " + other.get());
    }
  }

  private static Manifest describe(Handle session) {
    Instant now = session.select("SELECT now()").mapTo(Instant.class).one();
    return new Manifest(Manifest.FORMAT, Version.current(), now, Manifest.postgresVersion(session));
  }

  /** The restored cluster gets a password of its own. */
  private void addSecrets(ArchiveWriter archive) throws IOException {
    List<String> keys;
    try (Stream<Path> files = Files.list(data.resolve("keys"))) {
      keys =
          files
              .filter(file -> !file.endsWith(PrivateCluster.PASSWORD_FILE))
              .map(file -> "keys/" + file.getFileName())
              .sorted()
              .toList();
    }
    for (String name :
        Stream.concat(
                Stream.of(DataDirectory.FORMAT_FILE, SavedLogin.ADMIN_TOKEN_FILE), keys.stream())
            .toList()) {
      if (ArchiveEntries.isFile(name) && Files.isRegularFile(data.resolve(name))) {
        archive.add(name, data.resolve(name));
      }
    }
  }

  private CulvertException notWhole(String part) {
    return new CulvertException(
        ErrorCode.INVALID_ARGUMENT,
        part + " is not in " + data + ", so a backup of that directory would not be whole",
        "Back up the database with pg_dump, then the storage, then keys/ and admin.token, as docs/operating/backup.md says.");
  }
}
