package dev.culvert.serve.backup;

import dev.culvert.datasets.table.KeyIndex;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.names.Rids;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.List;
import org.jdbi.v3.core.Handle;

/**
 * The files that the datasets' kept transactions needed at one moment. The list stays in the
 * database, since it can be long.
 */
final class DatasetFiles {
  private static final int PAGE = 1000;

  private final Handle session;

  private DatasetFiles(Handle session) {
    this.session = session;
  }

  /** As the session's transaction sees them. The list outlasts that transaction. */
  static DatasetFiles list(Handle session) {
    session.execute("CREATE TEMPORARY TABLE wanted AS SELECT dataset_rid, name FROM dataset_file");
    session.execute("CREATE INDEX ON wanted (dataset_rid, name)");
    return new DatasetFiles(session);
  }

  void addTo(ArchiveWriter archive, Path data) throws IOException {
    for (String rid :
        session.select("SELECT DISTINCT dataset_rid FROM wanted").mapTo(String.class).list()) {
      String table = "datasets/" + Rids.ontologyOf(rid).orElseThrow() + "/" + rid + "/";
      for (List<String> page = after(rid, "");
          !page.isEmpty();
          page = after(rid, page.get(page.size() - 1))) {
        for (String name : page) {
          add(archive, data, table + name);
        }
      }
      addKeyIndexes(archive, rid, table, data.resolve(table).resolve("data"));
    }
  }

  private List<String> after(String rid, String name) {
    return session
        .select(
            "SELECT name FROM wanted WHERE dataset_rid = ? AND name > ? ORDER BY name LIMIT ?",
            rid,
            name,
            PAGE)
        .mapTo(String.class)
        .list();
  }

  /** They lie beside their data files, and the database does not name them. */
  private void addKeyIndexes(ArchiveWriter archive, String rid, String table, Path folder)
      throws IOException {
    if (Files.notExists(folder)) {
      return;
    }
    try (DirectoryStream<Path> indexes = Files.newDirectoryStream(folder, "*.keys")) {
      for (Path index : indexes) {
        String name = "data/" + index.getFileName();
        String select = "SELECT EXISTS (SELECT FROM wanted WHERE dataset_rid = ? AND name = ?)";
        if (session.select(select, rid, KeyIndex.ownerOf(name)).mapTo(Boolean.class).one()) {
          archive.add(table + name, index);
        }
      }
    }
  }

  private static void add(ArchiveWriter archive, Path data, String name) throws IOException {
    try {
      archive.add(name, data.resolve(name));
    } catch (NoSuchFileException e) {
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "a dataset needs " + data.resolve(name) + ", which is missing",
          "Put it back from an earlier backup, or delete that dataset and build it again.",
          e);
    }
  }
}
