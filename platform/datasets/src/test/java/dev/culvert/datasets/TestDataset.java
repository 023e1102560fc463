package dev.culvert.datasets;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.culvert.datasets.rows.RowCursor;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.rows.RowStream;
import dev.culvert.datasets.storage.OntologyStorage;
import dev.culvert.datasets.storage.Place;
import dev.culvert.datasets.storage.Storages;
import dev.culvert.datasets.storage.Volumes;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.datasets.transactions.Write;
import dev.culvert.datasets.transactions.WriteMode;
import dev.culvert.store.access.Caller;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.access.Role;
import dev.culvert.store.access.Scope;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.types.Column;
import dev.culvert.store.types.ColumnType;
import dev.culvert.store.types.ValueText;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.S3Server;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A new dataset in a store that all tests share. Its paths hold what SQL and globs would misread.
 */
final class TestDataset {
  static final Database DATABASE = Database.open(PostgresServer.shared().newStoreUrl());
  private static final Caller ADMIN = new Caller("test", Role.ADMIN, null);

  private static final Volumes VOLUMES =
      new Volumes(TestS3.access(), Scratch.folder("cache").resolve("it's [a]*"), 0);

  static {
    new Storages(DATABASE, VOLUMES).join(new Place.Directory(Scratch.folder("unused"))).close();
  }

  final Path home = Scratch.folder("datasets").resolve("it's [a]*/c1=2");
  final Scope scope =
      new Scope(
          ADMIN, DATABASE.inTransaction(h -> Ontologies.create(h, ADMIN, "o" + UUID.randomUUID())));
  final String rid;
  final String location;
  Datasets datasets;
  private Duration ahead = Duration.ZERO;

  TestDataset() {
    this(false);
  }

  /** In S3 nothing is cached, so a file that is read without being held is found missing. */
  TestDataset(boolean inS3) {
    location = inS3 ? S3Server.shared().newBucket() + "/data" : home.resolve("data").toString();
    new OntologyStorage(DATABASE, VOLUMES).set(scope, location);
    Resource producer = resource(ResourceKind.IMPORT, "producer");
    rid = DATABASE.inTransaction(h -> Datasets.declare(h, scope, "data", producer)).rid();
    pass(Duration.ZERO);
  }

  Resource resource(ResourceKind kind, String name) {
    return DATABASE.inTransaction(h -> Resources.put(h, scope, kind, name, Map.of()).resource());
  }

  void pass(Duration time) {
    ahead = ahead.plus(time);
    Clock clock = Clock.offset(Clock.systemUTC(), ahead);
    datasets =
        new Datasets(
            DATABASE,
            Limits.DEFAULTS,
            new Storages(DATABASE, VOLUMES),
            home.resolve("work"),
            clock);
  }

  /** The shared store lists other tests' datasets too, so their history expires with this one's. */
  void maintain() {
    datasets.maintain();
  }

  Transaction write(WriteMode mode, RowSource rows) {
    return write(Write.of(mode), rows);
  }

  Transaction write(Write write, RowSource rows) {
    try (StagedWrite staged = datasets.stage(rid, write, rows)) {
      return commit(staged);
    }
  }

  /** Why a write is refused. It must leave no trace. */
  Failure refusal(Write write, RowSource rows) {
    List<Path> before = files();
    CulvertException refusal = assertThrows(CulvertException.class, () -> write(write, rows));
    assertThat(files()).isEqualTo(before);
    return refusal.failure();
  }

  static Transaction commit(StagedWrite staged) {
    return DATABASE.inTransaction(handle -> staged.commit(handle, "chain", null));
  }

  Transaction latest() {
    return datasets.latest(rid).orElseThrow();
  }

  List<String> read() {
    return read(latest());
  }

  List<String> read(Transaction at) {
    return lines(datasets.rows(at));
  }

  /** Every file in the storage and the scratch directory, but for the storage's stamp. */
  List<Path> files() {
    try (Stream<Path> here = Files.walk(Files.createDirectories(home));
        Stream<Path> stored = Files.walk(TestS3.path(location))) {
      return Stream.concat(here, stored)
          .filter(file -> Files.isRegularFile(file) && !file.endsWith("culvert-storage.json"))
          .distinct()
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The rows as sorted lines. */
  static List<String> lines(RowStream rows) {
    try (rows) {
      List<String> lines = new ArrayList<>();
      for (RowCursor cursor = new RowCursor(rows); cursor.next(); ) {
        lines.add(line(cursor.values()));
      }
      lines.sort(null);
      return lines;
    }
  }

  static String line(List<?> row) {
    return String.join("|", row.stream().map(v -> v == null ? "∅" : ValueText.of(v)).toList());
  }

  static List<Long> counts(Transaction transaction) {
    return List.of(transaction.rowsAdded(), transaction.rowsChanged(), transaction.rowsRemoved());
  }

  /** Each is written {@code name:type}. */
  static List<Column> columns(String... columns) {
    return Stream.of(columns)
        .map(each -> each.split(":"))
        .map(parts -> new Column(parts[0], ColumnType.parse(parts[1])))
        .toList();
  }

  static List<Object> row(Object... values) {
    return Arrays.asList(values);
  }

  @SafeVarargs
  static RowSource rows(List<Column> columns, List<Object>... rows) {
    return RowSource.of(columns, List.of(rows));
  }

  static RowSource rows(List<Column> columns, IntStream numbers, IntFunction<List<Object>> row) {
    Iterable<List<Object>> rows = numbers.mapToObj(row)::iterator;
    return RowSource.of(columns, rows);
  }
}
