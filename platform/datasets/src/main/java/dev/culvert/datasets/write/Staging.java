package dev.culvert.datasets.write;

import dev.culvert.datasets.engine.Engine;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.table.Difference;
import dev.culvert.datasets.table.Field;
import dev.culvert.datasets.table.NewFiles;
import dev.culvert.datasets.table.NextVersion;
import dev.culvert.datasets.table.Scans;
import dev.culvert.datasets.table.TableFiles;
import dev.culvert.datasets.table.TableSchema;
import dev.culvert.datasets.table.TableVersion;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.math.BigDecimal;
import java.util.List;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.jspecify.annotations.Nullable;

/** The steps of a write, from the source's rows to the files of the table's next version. */
public final class Staging {
  private final Write write;
  private final RowSource source;
  private final @Nullable TableVersion base;
  private final TableSchema baseSchema;
  private final long baseRows;
  private final Workspace work;

  /** Whether the held rows are known to be unique under the write's key. */
  private final boolean keyHolds;

  /** {@code changed} rows are among both the added and the removed. */
  private record Delta(
      List<DataFile> added, List<DataFile> removed, List<DeleteFile> deletes, long changed) {}

  /** Checks all that can be checked before a row is read. {@code latest} is null at first. */
  public Staging(
      Engine engine,
      DatasetFolder storage,
      NewFiles files,
      @Nullable Transaction latest,
      Write write,
      RowSource source) {
    this.write = write;
    this.source = source;
    base =
        latest == null ? null : TableVersion.load(storage, storage.location(latest.metadataFile()));
    baseSchema = base == null ? TableSchema.NONE : base.schema();
    baseRows = latest == null ? 0 : latest.rows();
    SchemaRules.checkNames(source.columns());
    if (!write.allowSchemaChanges()) {
      SchemaRules.checkChange(baseSchema.columns(), source.columns());
    }
    TableSchema schema = baseSchema.evolve(source.columns());
    List<Field> key = schema.select(write.mode().primaryKey());
    keyHolds =
        latest != null
            && latest.primaryKey().equals(write.mode().primaryKey())
            && baseSchema.fields().containsAll(key);
    work = new Workspace(engine, storage, files, schema, key, base == null ? 0 : base.widestRow());
  }

  public PreparedWrite run() {
    boolean newColumns = !work.schema().equals(baseSchema);
    TableFiles before = base == null ? TableFiles.EMPTY : base.layout();
    TableFiles held = newColumns ? convert(before) : before;

    WriteInput.Sides sides = new WriteInput(work, held, source).read(write.mode(), carriedFields());
    Delta delta = compare(held, sides);
    long added = TableFiles.rowsIn(delta.added());
    long removed = TableFiles.rowsIn(delta.removed());
    TableFiles after = held.plus(delta.added(), delta.deletes());
    checkKey(sides, delta, after);
    checkRemoved(removed - delta.changed());

    TableVersion version = base;
    if (version == null || newColumns || added + removed > 0) {
      TableFiles compact = Compaction.apply(work, after, baseRows + added - removed, removed);
      version =
          NextVersion.write(
              work.storage(), work.files(), base, work.schema(), compact, work.widestRow());
    }
    return new PreparedWrite(
        base == null ? Set.of() : base.files(),
        version,
        newColumns,
        added - delta.changed(),
        delta.changed(),
        removed - delta.changed(),
        TableFiles.locations(delta.added()),
        TableFiles.locations(delta.removed()));
  }

  /** All of a table's files have its current columns, so new columns mean new files. */
  private TableFiles convert(TableFiles layout) {
    if (layout.data().isEmpty()) {
      return TableFiles.EMPTY;
    }
    RowStream rows =
        work.stream(new Scans(work.storage(), baseSchema).live(layout), baseSchema.fields());
    boolean replaced = write.mode() instanceof WriteMode.ReplaceAll;
    return new TableFiles(
        work.writeData(new ConvertedRows(rows, source.columns(), replaced)), List.of());
  }

  private List<Field> carriedFields() {
    return work.schema().fields().stream()
        .filter(field -> baseSchema.find(field.name()).isPresent())
        .toList();
  }

  private Delta compare(TableFiles held, WriteInput.Sides sides) {
    if (sides.held() == null) {
      return new Delta(sides.staged(), List.of(), List.of(), 0);
    }
    List<Field> fields = work.schema().fields();
    Difference difference =
        Difference.of(work.engine(), work.schema(), sides.held(), scan(sides.staged()));
    List<DataFile> added =
        difference.cancelled() == 0
            ? sides.staged()
            : work.writeData(work.stream(difference.added(), fields));
    List<DataFile> removed =
        sides.removes() ? work.writeRemoved(work.stream(difference.removed(), fields)) : List.of();
    if (removed.isEmpty()) {
      return new Delta(added, List.of(), List.of(), 0);
    }
    List<Field> key =
        write.mode() instanceof WriteMode.ReplaceKeys replace
            ? work.schema().select(replace.key())
            : work.primaryKey();
    return new Delta(
        added,
        removed,
        PositionDeletes.write(work, held, difference.removed()),
        key.isEmpty() || added.isEmpty() ? 0 : difference.pairs(work.engine(), key));
  }

  /** Looks at no more rows than a violation could be in. */
  private void checkKey(WriteInput.Sides sides, Delta delta, TableFiles after) {
    List<Field> key = work.primaryKey();
    if (key.isEmpty()) {
      return;
    }
    KeyCheck check = new KeyCheck(work);
    if (baseRows == 0) {
      check.checkNew(after);
    } else if (!keyHolds) {
      check.check(work.scans().live(after));
    } else if (write.mode() instanceof WriteMode.Upsert) {
      check.check(scan(sides.staged()));
    } else if (TableFiles.rowsIn(delta.added()) > delta.changed()) {
      check.checkAgainst(delta.added(), after);
    }
  }

  private void checkRemoved(long removed) {
    BigDecimal percent = write.maxRemovedPercent();
    if (percent != null
        && BigDecimal.valueOf(100 * removed).compareTo(percent.multiply(new BigDecimal(baseRows)))
            > 0) {
      throw new CulvertException(
          ErrorCode.LIMIT_EXCEEDED,
          "%s of the dataset's %s rows would be removed, which is over maxRemovedPercent (%s)"
              .formatted(removed, baseRows, percent.toPlainString()),
          "If the source was being reloaded, run it again. If the rows are meant to go, raise"
              + " maxRemovedPercent.");
    }
  }

  private String scan(List<DataFile> files) {
    return work.scans().files(TableFiles.locations(files));
  }
}
