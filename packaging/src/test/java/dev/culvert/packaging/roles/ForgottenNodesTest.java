package dev.culvert.packaging.roles;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.server.agents.Relays;
import dev.culvert.store.database.Database;
import dev.culvert.store.keys.HeldKey;
import dev.culvert.store.keys.Inbox;
import dev.culvert.store.keys.KeyUse;
import dev.culvert.store.keys.SealingKey;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Nodes that the list does not show. */
class ForgottenNodesTest {
  @AutoClose private static final Platform PLATFORM = Platform.start();

  @AutoClose private final Database store;

  ForgottenNodesTest() throws IOException {
    store = Database.open(PLATFORM.storeUrl());
  }

  @Test
  void aServersOwnRelayReturnsAfterItsNodeWasForgotten() {
    store.useTransaction(handle -> Relays.remove(handle, Relays.LOCAL));
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () ->
                store.query(
                    handle ->
                        handle
                            .select("SELECT EXISTS (SELECT FROM relay_state WHERE live)")
                            .mapTo(Boolean.class)
                            .one()));
  }

  @Test
  void aWorkerThatStoppedBeforeItWasListedCanBeRevoked() throws IOException {
    Path keys = Scratch.folder("early");
    Files.copy(PLATFORM.data().resolve("keys/sealing.key"), keys.resolve("sealing.key"));
    HeldKey.open(store, KeyUse.PASSWORDS, keys, new Inbox("early", SealingKey.generate()), false);
    Client admin = PLATFORM.admin("");
    admin.json("keys rotate");
    assertThat(admin.json("keys list").toString()).contains("early");

    admin.json("nodes revoke early");
    admin.json("keys rotate");
    assertThat(admin.json("keys list").toString()).doesNotContain("early");
  }
}
