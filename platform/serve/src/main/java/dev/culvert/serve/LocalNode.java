package dev.culvert.serve;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.cli.Version;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.agents.Relays;
import dev.culvert.store.database.Database;
import dev.culvert.store.keys.Inbox;
import dev.culvert.store.keys.SealingKey;
import dev.culvert.store.nodes.Nodes;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** This server or worker, as the database knows it. */
final class LocalNode {
  private final ServeSettings settings;
  private final Inbox inbox;
  private final String directory;
  private volatile @Nullable HostPort address;

  LocalNode(ServeSettings settings, DataDirectory data) {
    this.settings = settings;
    SealingKey key = SealingKey.load(data.path().resolve("node.key"));
    directory = key.publicKey().fingerprint();
    String name =
        settings.databaseUrl() == null
            ? Relays.LOCAL
            : RoleSettings.hostName().replaceAll("^[._-]+|[^A-Za-z0-9._-]", "")
                + "-"
                + directory.substring(0, 6);
    inbox = new Inbox(name, key);
  }

  String name() {
    return inbox.node();
  }

  Inbox inbox() {
    return inbox;
  }

  Nodes.Self self() {
    // A relay without a server joins by a token, and is listed under the name that it has there.
    List<String> roles =
        settings.roles().stream()
            .filter(role -> role != ProcessRole.RELAY || settings.has(ProcessRole.SERVER))
            .map(ProcessRole::toString)
            .toList();
    return new Nodes.Self(
        name(), roles, Version.current(), Objects.toString(address, null), directory);
  }

  /** Says that it runs, from now until it stops. */
  void attend(NodeContext context, @Nullable HostPort internalAddress) {
    address = internalAddress;
    Database database = context.database();
    AtomicBoolean running = new AtomicBoolean(true);
    Runnable record = () -> database.execute(handle -> Nodes.record(handle, self(), running.get()));
    record.run();
    context.routine().repeat(Nodes.BEAT, "reach the database", record);
    context.own(
        () -> {
          running.set(false);
          // Silence says the same a little later, so a database that is away must not hold up the
          // stop.
          CompletableFuture.runAsync(record)
              .exceptionally(away -> null)
              .completeOnTimeout(null, 2, SECONDS)
              .join();
        });
  }
}
