package dev.culvert.datasets;

import static dev.culvert.datasets.TestDataset.columns;
import static dev.culvert.datasets.TestDataset.row;
import static dev.culvert.datasets.TestDataset.rows;

import com.google.common.collect.Lists;
import dev.culvert.datasets.rows.RowSource;
import dev.culvert.datasets.storage.OntologyStorage;
import dev.culvert.datasets.storage.Place;
import dev.culvert.datasets.storage.S3Access;
import dev.culvert.datasets.storage.StorageUseLock;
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
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.S3Server;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A database of its own, over which a test starts and stops what stands for processes. */
final class TestPlatform implements AutoCloseable {
  static final String STAMP = "culvert-storage.json";
  static final WriteMode BY_KEY = new WriteMode.Upsert(List.of("id"));
  private static final Caller ADMIN = new Caller("test", Role.ADMIN, null);

  final Database database;
  private final String url;
  private final List<Node> nodes = new ArrayList<>();

  TestPlatform() {
    this(PostgresServer.shared().newStoreUrl());
  }

  private TestPlatform(String url) {
    this.url = url;
    database = Database.open(url);
  }

  /** What one process has, with a scratch directory that no other sees. */
  final class Node implements AutoCloseable {
    final Path scratch = Scratch.folder("scratch");
    final Storages storages;
    final OntologyStorage ontologies;
    final Datasets datasets;
    private final StorageUseLock useLock;

    private Node(Object location, S3Access access, long cacheBytes) {
      Volumes volumes = new Volumes(access, scratch, cacheBytes);
      storages = new Storages(database, volumes);
      useLock = storages.join(Place.parse(location.toString()));
      ontologies = new OntologyStorage(database, volumes);
      datasets = new Datasets(database, Limits.DEFAULTS, storages, scratch, Clock.systemUTC());
    }

    StagedWrite stage(String rid, RowSource rows) {
      return datasets.stage(rid, Write.of(BY_KEY), rows);
    }

    Transaction write(String rid, RowSource rows) {
      try (StagedWrite staged = stage(rid, rows)) {
        return commit(staged);
      }
    }

    List<String> read(String rid) {
      return read(datasets.latest(rid).orElseThrow());
    }

    List<String> read(Transaction at) {
      return TestDataset.lines(datasets.rows(at));
    }

    @Override
    public void close() {
      useLock.close();
    }
  }

  Node start(Object location) {
    return start(location, TestS3.access(), Volumes.DEFAULT_CACHE_BYTES);
  }

  Node start(Object location, S3Access access, long cacheBytes) {
    Node node = new Node(location, access, cacheBytes);
    nodes.add(node);
    return node;
  }

  /** A platform over a dump of this one's database. */
  TestPlatform restoredCopy() {
    PostgresServer server = PostgresServer.shared();
    String other = server.newStoreUrl();
    String dump =
        Program.of(
                PostgresServer.program("pg_dump"),
                List.of("-h", server.home(), "-p", server.port(), "-U", "postgres", nameIn(url)))
            .run()
            .succeeded();
    server.sql(nameIn(other), dump);
    return new TestPlatform(other);
  }

  Scope ontology(String name) {
    return new Scope(ADMIN, database.inTransaction(h -> Ontologies.create(h, ADMIN, name)));
  }

  String dataset() {
    return dataset(ontology("o" + UUID.randomUUID()), "data");
  }

  String dataset(Scope scope, String name) {
    return database.inTransaction(
        handle -> {
          Resource producer =
              Resources.put(handle, scope, ResourceKind.IMPORT, name, Map.of()).resource();
          return Datasets.declare(handle, scope, name, producer).rid();
        });
  }

  Transaction commit(StagedWrite staged) {
    return database.inTransaction(handle -> staged.commit(handle, "chain", null));
  }

  /** Oldest first. */
  List<Transaction> kept(String rid) {
    return Lists.reverse(database.query(h -> Datasets.transactions(h, rid, Long.MAX_VALUE, 100)));
  }

  /** The rows from one id up to another, all with one value. */
  static RowSource versions(int from, int to, int version) {
    return rows(
        columns("id:integer", "v:integer"), IntStream.range(from, to), i -> row(i, version));
  }

  static String folder() {
    return Scratch.folder("storage").resolve("it's [a]*").toString();
  }

  static void copy(Object from, Object to) {
    Path source = TestS3.path(from.toString());
    if (to.toString().startsWith("s3://")) {
      S3Server.shared().upload(source, to.toString());
    } else {
      Program.of("mkdir", "-p", to).run().succeeded();
      Program.of("cp", "-R", source + "/.", to).run().succeeded();
    }
  }

  /** The files at a location, by their paths below it, but for the stamp. */
  static List<String> filesIn(Object location) {
    Path root = TestS3.path(location.toString());
    try (Stream<Path> all = Files.walk(root)) {
      return all.filter(file -> Files.isRegularFile(file) && !file.endsWith(STAMP))
          .map(file -> root.relativize(file).toString())
          .sorted()
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    nodes.forEach(Node::close);
    database.close();
  }

  private static String nameIn(String url) {
    return url.replaceFirst("^.*?//[^/]*/([^?]*).*", "$1");
  }
}
