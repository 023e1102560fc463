package dev.culvert.serve;

import static dev.culvert.serve.ProcessRole.SERVER;
import static dev.culvert.serve.ProcessRole.WORKER;

import com.google.common.base.Joiner;
import dev.culvert.cli.client.SavedLogin;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.store.access.ApiTokens;
import dev.culvert.store.access.Role;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.keys.HeldKey;
import dev.culvert.store.keys.KeyHistory;
import dev.culvert.store.keys.KeyUse;
import dev.culvert.store.keys.PinnedKey;
import dev.culvert.store.nodes.KnownAuthority;
import dev.culvert.store.nodes.Nodes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * Opens the secrets of a server or worker. The first process to need one makes it; each later one
 * must bring the same, since one of its own would lock the others out.
 */
final class NodeKeys {
  private static final String AUTHORITY = "authority.pem";
  private static final Map<String, Set<ProcessRole>> HELD_BY =
      new TreeMap<>(
          Map.of(
              SavedLogin.ADMIN_TOKEN_FILE,
              Set.of(SERVER),
              "keys/" + AUTHORITY,
              Set.of(SERVER),
              "keys/automations.key",
              Set.of(SERVER),
              "keys/sealing.key",
              Set.of(WORKER),
              "keys/postgres.password",
              Set.of(SERVER, WORKER)));

  private final NodeContext context;
  private final Database database;
  private final Path folder;
  private final Set<String> replace;

  NodeKeys(NodeContext context) {
    this.context = context;
    database = context.database();
    folder = context.data().keys();
    replace = context.settings().roleSettings().replace();
  }

  static void refuseThoseOfOtherRoles(ServeSettings settings, DataDirectory data) {
    List<String> strays =
        HELD_BY.entrySet().stream()
            .filter(file -> Collections.disjoint(file.getValue(), settings.roles()))
            .map(Map.Entry::getKey)
            .filter(name -> Files.exists(data.path().resolve(name)))
            .toList();
    if (!strays.isEmpty()) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "%s holds %s, which --roles %s must not have"
              .formatted(
                  data.path(), String.join(", ", strays), Joiner.on(',').join(settings.roles())),
          "Move keys/sealing.key to the workers and the rest to the servers, or give another --data.");
    }
  }

  CertificateAuthority authority() {
    Path file = folder.resolve(AUTHORITY);
    return database.inTransaction(
        handle -> {
          KeyHistory.lock(handle);
          Optional<String> known =
              KnownAuthority.find(handle).filter(any -> !replace.contains(AUTHORITY));
          if (known.isPresent() && Files.notExists(file)) {
            throw notTheAuthority(file + " is missing, and the platform already has an authority");
          }
          CertificateAuthority authority = CertificateAuthority.open(file, Clock.systemUTC());
          String own = authority.fingerprint().hex();
          if (!known.orElse(own).equals(own)) {
            throw notTheAuthority(file + " is not the authority of the platform in this database");
          }
          KnownAuthority.set(handle, own);
          return authority;
        });
  }

  void installAdminToken() {
    DataDirectory data = context.data();
    Path file = data.path().resolve(SavedLogin.ADMIN_TOKEN_FILE);
    database.useTransaction(
        handle -> {
          KeyHistory.lock(handle);
          boolean present =
              Files.exists(file)
                  && ApiTokens.authenticate(handle, data.adminToken())
                      .filter(caller -> caller.role() == Role.ADMIN)
                      .isPresent();
          if (!present && ApiTokens.hasAdmin(handle) && !mayReplaceAdminToken(handle)) {
            throw new CulvertException(
                ErrorCode.CONFLICT,
                file + " is missing, or is not the token that the other servers accept",
                "Copy admin.token from another server. For a new token, delete the file and start"
                    + " once with --replace admin.token.");
          }
          ApiTokens.setAdmin(handle, data.adminToken());
        });
  }

  /** From now on it follows rotations. A process that falls behind for good stops. */
  HeldKey hold(KeyUse use) {
    HeldKey key =
        HeldKey.open(database, use, folder, context.node().inbox(), replace.contains(use.file()));
    context.routine().repeat(Nodes.BEAT, "follow " + use.file(), key::tend);
    return key;
  }

  /** The held key is that of a worker in this process, which is better evidence than the file. */
  PinnedKey pin(@Nullable HeldKey held) {
    PinnedKey pinned = new PinnedKey(folder);
    if (held != null) {
      pinned.pin(held.current().publicKey());
    }
    database.execute(pinned::latest);
    context
        .routine()
        .repeat(Nodes.BEAT, "follow sealing.pub", () -> database.execute(pinned::latest));
    return pinned;
  }

  private boolean mayReplaceAdminToken(Handle handle) {
    return replace.contains(SavedLogin.ADMIN_TOKEN_FILE)
        || context.settings().databaseUrl() == null
        || !Nodes.hasServerBeside(handle, context.node().self());
  }

  private static CulvertException notTheAuthority(String message) {
    return new CulvertException(
        ErrorCode.CONFLICT,
        message,
        "Copy admin.token, keys/authority.pem, keys/automations.key and keys/sealing.pub from another"
            + " server, or check --database-url. If the file is lost, start once with --replace"
            + " authority.pem; every agent, publisher and relay then needs a new token.");
  }
}
