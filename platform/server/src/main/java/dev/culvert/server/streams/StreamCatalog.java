package dev.culvert.server.streams;

import dev.culvert.datasets.Datasets;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.agents.Relays;
import dev.culvert.store.access.Scope;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.streams.DatasetBacklog;
import dev.culvert.store.streams.RowChange;
import dev.culvert.store.streams.Stream;
import dev.culvert.store.streams.StreamDefinition;
import dev.culvert.store.streams.StreamRows;
import dev.culvert.store.streams.Streams;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jdbi.v3.core.Handle;

/** What users do with streams and their publish keys. */
public final class StreamCatalog {
  private final Database database;
  private final Function<Handle, HostPort> relay;
  private final Fingerprint authority;

  /** New publish keys carry the address of a relay that is up, and the authority's fingerprint. */
  public StreamCatalog(Database database, Fingerprint authority) {
    this(database, Relays::forInvitation, authority);
  }

  /** New publish keys carry this address. */
  public StreamCatalog(Database database, HostPort relay, Fingerprint authority) {
    this(database, handle -> relay, authority);
  }

  private StreamCatalog(
      Database database, Function<Handle, HostPort> relay, Fingerprint authority) {
    this.database = database;
    this.relay = relay;
    this.authority = authority;
  }

  public StreamReport put(Scope scope, StreamDefinition definition, boolean dryRun) {
    return database.inTransaction(
        dryRun,
        handle -> {
          Stream stream = Streams.put(handle, scope, definition);
          String dataset = definition.dataset();
          if (dataset == null) {
            Lineage.clearOutput(handle, stream.resource());
            DatasetBacklog.attach(handle, stream, null);
          } else {
            String rid = Datasets.declare(handle, scope, dataset, stream.resource()).rid();
            DatasetBacklog.attach(handle, stream, rid);
          }
          return StreamReport.of(handle, stream);
        });
  }

  public List<StreamReport> list(Scope scope) {
    return database.query(
        handle ->
            Resources.list(handle, scope.ontologyRid(), ResourceKind.STREAM).stream()
                .map(resource -> StreamReport.of(handle, Streams.of(handle, resource)))
                .toList());
  }

  public StreamReport show(Scope scope, String name) {
    return database.query(handle -> StreamReport.of(handle, Streams.get(handle, scope, name)));
  }

  /** Its dataset stays, as it was last committed. */
  public StreamReport delete(Scope scope, String name) {
    return database.inTransaction(
        handle -> {
          Stream stream = Streams.get(handle, scope, name);
          StreamReport report = StreamReport.of(handle, stream);
          Streams.delete(handle, scope, stream);
          return report;
        });
  }

  /** The latest row of each key, all as of one moment. */
  public void export(Scope scope, String name, Consumer<RowChange> to) {
    database.execute(
        handle -> StreamRows.forEachByKey(handle, Streams.get(handle, scope, name).rid(), to));
  }

  public PublishKeys.IssuedKey createKey(Scope scope, String stream) {
    return database.inTransaction(
        handle ->
            PublishKeys.create(
                handle, scope, Streams.get(handle, scope, stream), relay.apply(handle), authority));
  }

  public List<PublishKeys.Key> listKeys(Scope scope, String stream) {
    return database.query(handle -> PublishKeys.list(handle, Streams.get(handle, scope, stream)));
  }

  public PublishKeys.Key revokeKey(Scope scope, String rid) {
    return database.inTransaction(handle -> PublishKeys.revoke(handle, scope, rid));
  }
}
