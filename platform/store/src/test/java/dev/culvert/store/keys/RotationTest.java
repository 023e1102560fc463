package dev.culvert.store.keys;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Preconditions;
import dev.culvert.store.access.Audit;
import dev.culvert.store.database.Database;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.jdbi.v3.core.Handle;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each folder stands for the keys of one process. */
class RotationTest {
  private static final KeyUse USE = KeyUse.PASSWORDS;
  private static final Database DATABASE = Database.open(PostgresServer.shared().newStoreUrl());

  private Holder first;
  private PinnedKey server;

  private static class Secrets implements SealedColumn {
    @Override
    public List<Secret> all(Handle handle) {
      return handle
          .select("SELECT rid, sealed FROM secret")
          .map((row, context) -> new Secret(row.getString(1), row.getString(2), row.getString(1)))
          .list();
    }

    @Override
    public void replace(Handle handle, String rid, String sealed) {
      handle.execute("UPDATE secret SET sealed = ? WHERE rid = ?", sealed, rid);
    }
  }

  private record Holder(Path folder, Inbox inbox) {
    Holder(String name) {
      this(Scratch.folder(name), new Inbox(name, SealingKey.generate()));
    }

    HeldKey start() {
      return HeldKey.open(DATABASE, USE, folder, inbox, false);
    }

    Holder withFilesOf(Holder other) {
      Program.of("cp", "-a", other.folder + "/.", folder).run().succeeded();
      return this;
    }
  }

  @BeforeEach
  void startAPlatform() {
    sql("CREATE TABLE IF NOT EXISTS secret (rid text PRIMARY KEY, sealed text)");
    sql("TRUNCATE secret, sealing_key, key_holder, key_delivery, audit_event");
    first = new Holder("first");
    first.start();
    server = new PinnedKey(Scratch.folder("server"));
    store("a", "密码");
  }

  @Test
  void theOldKeyIsRetiredAndOpensNothing() {
    SealingKey old = SealingKey.load(first.folder().resolve(USE.file()));
    String before = sealed("a");
    sql("INSERT INTO secret VALUES ('damaged', 'AAAA')");

    assertThat(first.start().rotate(new Secrets(), "admin"))
        .isEqualTo(new Rotation("sealing.key", 2, 1, List.of("damaged")));
    store("b", "later");

    HeldKey restarted = first.start();
    assertThat(List.of(read(restarted, "a"), read(restarted, "b"))).containsExactly("密码", "later");
    assertThat(List.of("a", "b")).allMatch(rid -> old.open(sealed(rid), rid).isEmpty());
    assertThat(restarted.open(before, "a")).isEmpty();
    assertThat(first.folder().toFile().list()).containsExactly("sealing.key");
    assertThat(
            DATABASE.<List<Audit.Event>>query(
                handle -> Audit.list(handle, null, Long.MAX_VALUE, 9)))
        .map(event -> event.actor() + " " + event.action() + " " + event.subjectRid())
        .containsExactly("admin key.rotate sealing.key");
  }

  @Test
  void otherHoldersFollowWhetherTheyRunOrNot() {
    HeldKey running = new Holder("running").withFilesOf(first).start();
    Holder off = new Holder("off").withFilesOf(first);
    off.start();
    String readJustBefore = sealed("a");

    first.start().rotate(new Secrets(), "admin");
    assertThat(read(running, "a")).isEqualTo("密码");
    assertThat(running.open(readJustBefore, "a")).isPresent();
    running.rotate(new Secrets(), "admin");
    assertThat(awaitedBy()).containsExactly("first", "off");

    assertThat(List.of(read(off.start(), "a"), read(first.start(), "a"))).containsOnly("密码");
    assertThat(awaitedBy()).isEmpty();
  }

  @Test
  void aNewKeyReachesOnlyAListedHolderThatHasBothItsOwnKeyAndTheOld() {
    Holder backup = new Holder("backup").withFilesOf(first);
    Holder off = new Holder("off").withFilesOf(first);
    Holder revoked = new Holder("revoked").withFilesOf(first);
    off.start();
    revoked.start();
    DATABASE.execute(handle -> Inbox.remove(handle, "revoked"));

    HeldKey key = first.start();
    key.rotate(new Secrets(), "admin");

    assertThatThrownBy(backup::start).hasMessageContaining("is not the key that the platform uses");
    assertThatThrownBy(revoked::start)
        .hasMessageContaining("is not the key that the platform uses");
    SealingKey other = SealingKey.generate();
    assertThat(DATABASE.<SealingKey>query(handle -> off.inbox().fetch(handle, USE, other, 2)))
        .isSameAs(other);
    assertThat(off.start().current().publicKey()).isEqualTo(key.current().publicKey());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void theFilesOfACrashOnEitherSideOfTheCommitOpenEverySecret(boolean committed) {
    Holder crashed = new Holder(Scratch.folder("crashed"), first.inbox());
    SealedColumn interrupted =
        new Secrets() {
          @Override
          public void replace(Handle handle, String rid, String sealed) {
            super.replace(handle, rid, sealed);
            crashed.withFilesOf(first);
            Preconditions.checkState(committed, "crash");
          }
        };
    assertThat(catchThrowable(() -> first.start().rotate(interrupted, "admin")) == null)
        .isEqualTo(committed);

    HeldKey restarted = crashed.start();
    assertThat(read(restarted, "a")).isEqualTo("密码");
    assertThat(restarted.rotate(new Secrets(), "admin").generation()).isEqualTo(committed ? 3 : 2);
    assertThat(read(crashed.start(), "a")).isEqualTo("密码");
  }

  @Test
  void noSecretIsLostWhileTwoHoldersRotateAndSecretsAreSet() {
    Holder second = new Holder("second").withFilesOf(first);
    ExecutorService threads = Executors.newCachedThreadPool();
    CompletableFuture<?> rotations =
        CompletableFuture.allOf(
            List.of(first.start(), second.start()).stream()
                .<Runnable>map(
                    key ->
                        () ->
                            IntStream.range(0, 5).forEach(i -> key.rotate(new Secrets(), "admin")))
                .map(work -> CompletableFuture.runAsync(work, threads))
                .toArray(CompletableFuture[]::new));
    int stored = 0;
    do {
      store("s" + stored, "value " + stored);
      stored++;
    } while (!rotations.isDone());
    rotations.join();
    threads.shutdown();

    HeldKey restarted = second.start();
    for (int i = 0; i < stored; i++) {
      assertThat(read(restarted, "s" + i)).isEqualTo("value " + i);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"appended", "replaced", "rolled back"})
  void aKeyThatIsOnlyWrittenToTheDatabaseIsNeverUsed(String how) {
    HeldKey key = first.start();
    key.rotate(new Secrets(), "admin");
    store("b", "pins the second key");
    SealingKey stranger = SealingKey.generate();
    DATABASE.execute(
        handle -> {
          switch (how) {
            case "appended" -> {
              KeyHistory.add(handle, USE, stranger.publicKey(), stranger);
              new Inbox("stranger", stranger).sendToOthers(handle, USE, key.current(), stranger, 3);
            }
            case "replaced" ->
                handle.execute(
                    "UPDATE sealing_key SET public_key = ?", stranger.publicKey().text());
            default -> handle.execute("DELETE FROM sealing_key WHERE generation = 2");
          }
        });

    assertThatThrownBy(() -> store("c", "secret")).hasMessageContaining("nor a rotation of it");
    assertThatThrownBy(key::tend).hasMessageContaining("is not the key that the platform uses");
  }

  @Test
  void aMissingKeyIsMadeOnlyWhenItsLossIsAccepted() {
    Holder bare = new Holder("bare");
    assertThatThrownBy(bare::start).hasMessageContaining("sealing.key is missing");
    assertThat(bare.folder()).isEmptyDirectory();

    HeldKey replaced = HeldKey.open(DATABASE, USE, bare.folder(), bare.inbox(), true);
    server.pin(replaced.current().publicKey());
    store("b", "set again");

    assertThat(read(bare.start(), "b")).isEqualTo("set again");
    assertThatThrownBy(first::start).hasMessageContaining("is not the key that the platform uses");
  }

  private void store(String rid, String value) {
    DATABASE.useTransaction(
        handle ->
            handle.execute(
                "INSERT INTO secret VALUES (?, ?)",
                rid,
                server.seal(handle, value.getBytes(UTF_8), rid)));
  }

  private static String read(HeldKey key, String rid) {
    return new String(key.open(sealed(rid), rid).orElseThrow(), UTF_8);
  }

  private static String sealed(String rid) {
    return DATABASE.query(
        handle ->
            handle
                .select("SELECT sealed FROM secret WHERE rid = ?", rid)
                .mapTo(String.class)
                .one());
  }

  private static List<String> awaitedBy() {
    return DATABASE.query(KeyHistory::list).get(0).awaitedBy();
  }

  private static void sql(String statement) {
    DATABASE.execute(handle -> handle.execute(statement));
  }
}
