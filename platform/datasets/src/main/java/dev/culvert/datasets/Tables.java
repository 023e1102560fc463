package dev.culvert.datasets;

import dev.culvert.datasets.TransactionLog.Change;
import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.engine.ParquetWriter;
import dev.culvert.datasets.engine.Sql;
import dev.culvert.datasets.rows.RowBatch;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.sql.protocol.Table;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.table.Field;
import dev.culvert.datasets.table.Scans;
import dev.culvert.datasets.table.TableFiles;
import dev.culvert.datasets.table.TableSchema;
import dev.culvert.datasets.table.TableVersion;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.store.database.Database;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.types.Column;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;

/**
 * Describes datasets, and other rows, so that a confined process can read them and no more. It is
 * for one query, whose files are on this machine until it is closed.
 */
public final class Tables implements AutoCloseable {
  private final Database database;
  private final Datasets datasets;
  private final Runnable checkpoint;
  private final List<DatasetFolder> opened = new ArrayList<>();
  private final Map<String, Long> wanted = new HashMap<>();

  /**
   * What some transactions recorded. A changed row is on both sides, as it was and as it is, and so
   * is one that came and went.
   */
  public record Recorded(Table added, Table removed) {}

  /** The checkpoint runs while files are fetched or written, and throws to stop that. */
  public Tables(Database database, Datasets datasets, Runnable checkpoint) {
    this.database = database;
    this.datasets = datasets;
    this.checkpoint = checkpoint;
  }

  /** Whether rows or columns have changed after the transaction with this sequence number. */
  public static boolean changedAfter(Handle handle, String datasetRid, long sequence) {
    return handle
        .select(
            "SELECT EXISTS (SELECT FROM dataset WHERE rid = ? AND last_change > ?)",
            datasetRid,
            sequence)
        .mapTo(Boolean.class)
        .one();
  }

  /** The rows at a transaction. */
  public Table at(Transaction transaction) {
    DatasetFolder storage = open(transaction);
    TableVersion version = version(storage, transaction);
    TableFiles layout = version.layout();
    // What is too large to be read is refused before it is fetched.
    layout.data().forEach(file -> wanted.put(file.location(), file.fileSizeInBytes()));
    datasets
        .limits()
        .check(
            Limit.TRANSFORM_READ_BYTES,
            wanted.values().stream().mapToLong(Long::longValue).sum(),
            "the size in bytes of what the SQL reads");
    List<String> files = new ArrayList<>(TableFiles.locations(layout.data()));
    files.addAll(TableFiles.locations(layout.deletes()));
    List<Path> paths = storage.local(files);
    String live = new Scans(storage, version.schema()).live(layout);
    return table(version.schema().fields(), live, paths, transaction.rows(), version.widestRow());
  }

  /** Empty if those transactions have expired, or one of them changed the columns. */
  public Optional<Recorded> recorded(long afterSequence, Transaction upTo) {
    String rid = upTo.datasetRid();
    return database
        .query(handle -> TransactionLog.between(handle, rid, afterSequence, upTo.sequence()))
        .filter(log -> log.stream().noneMatch(Change::newColumns))
        .map(
            log -> {
              DatasetFolder storage = open(upTo);
              TableVersion version = version(storage, upTo);
              return new Recorded(
                  side(
                      storage,
                      version,
                      log.stream().map(Change::added),
                      log.stream().mapToLong(Change::rowsAdded).sum()),
                  side(
                      storage,
                      version,
                      log.stream().map(Change::removed),
                      log.stream().mapToLong(Change::rowsRemoved).sum()));
            });
  }

  /** Writes rows that are in no dataset to a file, which the caller deletes after the query. */
  public Table spool(RowSource source, Path file) {
    List<Column> columns = source.columns();
    List<Field> fields = TableSchema.NONE.evolve(columns).fields();
    long rows = 0;
    long widestRow = 0;
    try (Engine engine = new Engine(datasets.scratch(), checkpoint);
        ParquetWriter writer =
            new ParquetWriter(engine, file, fields.stream().map(Field::stored).toList())) {
      RowBatch batch = new RowBatch(columns);
      for (boolean more = true; more; ) {
        more = batch.refill(source);
        writer.write(batch);
        rows += batch.rows();
        widestRow = Math.max(widestRow, batch.bytes() / Math.max(1, batch.rows()));
      }
      writer.finish();
    }
    List<Path> files = List.of(file);
    return table(fields, "FROM " + Sql.readParquet(files), files, rows, widestRow);
  }

  @Override
  public void close() {
    opened.forEach(DatasetFolder::close);
  }

  private DatasetFolder open(Transaction at) {
    DatasetFolder storage = datasets.open(at, checkpoint);
    opened.add(storage);
    return storage;
  }

  private static Table side(
      DatasetFolder storage, TableVersion version, Stream<List<String>> names, long rows) {
    List<String> files = names.flatMap(List::stream).map(storage::location).toList();
    String scan = new Scans(storage, version.schema()).files(files);
    return table(version.schema().fields(), scan, storage.local(files), rows, version.widestRow());
  }

  private static Table table(
      List<Field> fields, String scan, List<Path> files, long rows, long widestRow) {
    String named = Sql.list(fields, it -> it.storedName() + " AS " + Sql.identifier(it.name()));
    return new Table(
        fields.stream().map(Field::column).toList(),
        "SELECT " + named + " FROM (" + scan + ")",
        files.stream().map(Path::toString).toList(),
        rows,
        files.stream().mapToLong(file -> file.toFile().length()).sum(),
        widestRow);
  }

  private static TableVersion version(DatasetFolder storage, Transaction at) {
    return TableVersion.load(storage, storage.location(at.metadataFile()));
  }
}
