package dev.culvert.store.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.database.Database;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import java.time.Duration;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchemaTest {
  private static final String STATE =
      "SELECT restored_after, queued_at > now() - interval '1 day' FROM object_type, build";

  private static final String ACCESS =
      "SELECT array(SELECT rid FROM suspension), (SELECT count(*) FROM console_secret)";

  private final PostgresServer postgres = PostgresServer.shared();
  private final String url = postgres.newStoreUrl();

  @BeforeEach
  void aTypeWithChangesAndAnOldQueuedBuild() {
    fill(postgres, url);
  }

  private static void fill(PostgresServer server, String storeUrl) {
    Database.open(storeUrl).close();
    server.sql(
        name(storeUrl),
        """
        INSERT INTO ontology VALUES ('o', 'o');
        INSERT INTO resource VALUES ('t', 'o', 'OBJECT_TYPE', 'T', '{}');
        INSERT INTO token (rid, ontology_rid, role, hash) VALUES ('k', 'o', 'READER', 'k'), ('a', NULL, 'ADMIN', 'a');
        INSERT INTO token (rid, ontology_rid, role, hash, revoked_at) VALUES ('r', 'o', 'READER', 'r', now());
        INSERT INTO console_secret VALUES ('s', 'SESSION', 'a', 'infinity');
        INSERT INTO object_type (rid, last_change) VALUES ('t', 7);
        INSERT INTO build (rid, ontology_rid, kind, target_rid, target, trigger, in_full, chain_id, queued_at)
        VALUES ('b', 'o', 'OBJECT_SYNC', 't', 'T', 'MANUAL', false, 'c', '2020-01-01');
        """);
  }

  @Test
  void aDatabaseLoadedFromADumpIsNoticedOnce() {
    String copy = postgres.newStoreUrl();
    String dump =
        Program.of(
                PostgresServer.program("pg_dump"),
                List.of("-h", postgres.home(), "-p", postgres.port(), "-U", "postgres", name(url)))
            .run()
            .succeeded();
    sql(copy, dump);
    for (String each : List.of(url, copy, copy)) {
      Database.open(each).close();
    }
    assertThat(sql(url, STATE)).isEqualTo("{}|f");
    assertThat(sql(copy, STATE)).isEqualTo("{7}|t");
    assertThat(sql(url, ACCESS)).isEqualTo("{}|1");
    assertThat(sql(copy, ACCESS)).isEqualTo("{k}|0");
  }

  @Test
  void storedBuildsGetTheTraitsOfTheirKinds() {
    String released = postgres.newStoreUrl();
    Flyway.configure()
        .dataSource(released, null, null)
        .skipDefaultCallbacks(true)
        .target("14")
        .load()
        .migrate();
    sql(
        released,
        """
        INSERT INTO ontology VALUES ('o', 'o');
        INSERT INTO build (rid, ontology_rid, kind, target_rid, target, trigger, in_full, chain_id)
        SELECT kind, 'o', kind, kind, kind, 'MANUAL', false, 'c'
        FROM unnest(ARRAY['IMPORT', 'TRANSFORM', 'OBJECT_SYNC']) kind;
        """);
    Database.open(released).close();
    for (BuildKind kind : List.of(BuildKind.IMPORT, BuildKind.TRANSFORM, BuildKind.OBJECT_SYNC)) {
      String traits =
          "SELECT reads_source::text, waits_for_upstream::text, needs_every_input::text";
      assertThat(sql(released, traits + " FROM build WHERE kind = '" + kind + "'"))
          .isEqualTo(
              "%s|%s|%s", kind.readsSource(), kind.waitsForUpstream(), kind.needsEveryInput());
    }
  }

  @Test
  void aMoveKeepsAccessAndADeclaredRestoreSuspendsIt() {
    sql(url, "UPDATE last_opened SET database_id = 'moved'");
    Database.open(url).close();
    assertThat(sql(url, ACCESS)).isEqualTo("{}|1");
    sql(url, "UPDATE last_opened SET database_id = ''");
    Database.open(url).close();
    assertThat(sql(url, ACCESS)).isEqualTo("{k}|0");
  }

  @Test
  void aCrashIsNoRestoreAndAFailoverIsNoticedAtOnce() {
    try (PostgresServer primary = PostgresServer.start()) {
      String first = primary.newStoreUrl();
      String name = name(first);
      fill(primary, first);
      primary.close();
      primary.restart();
      Database.open(first).close();
      assertThat(primary.sql(name, STATE)).isEqualTo("{}|f");

      try (PostgresServer standby = primary.startStandby("checkpoint_timeout=1d")) {
        // The checkpoint that follows the promotion has these pages to write, and takes its time.
        primary.sql(name, "CREATE TABLE ballast AS SELECT generate_series(1, 200000)");
        await()
            .atMost(Duration.ofMinutes(2))
            .until(() -> standby.sql(name, "SELECT to_regclass('ballast')").equals("ballast"));
        standby.sql(name, "SELECT pg_promote(true, 120)");
        String second = first.replace(":" + primary.port() + "/", ":" + standby.port() + "/");
        Database.open(second).close();
        assertThat(standby.sql(name, STATE)).isEqualTo("{7}|t");
        assertThat(standby.sql(name, ACCESS)).isEqualTo("{}|1");

        standby.sql(name, "CHECKPOINT");
        Database.open(second).close();
        assertThat(standby.sql(name, STATE)).isEqualTo("{7}|t");
      }
    }
  }

  @Test
  void aServerThatWithholdsItsIdentityIsUsedAllTheSame() {
    String managed = postgres.newStoreUrl();
    sql(
        managed,
        """
        REVOKE EXECUTE ON FUNCTION pg_control_system, pg_control_checkpoint, pg_current_wal_lsn
        FROM PUBLIC
        """);
    fill(postgres, managed);
    Database.open(managed).close();
    assertThat(sql(managed, STATE)).isEqualTo("{}|f");
  }

  @Test
  void aNewerSchemaIsRefusedBeforeAnythingIsChanged() {
    sql(
        url,
        """
        UPDATE last_opened SET database_id = 'another';
        INSERT INTO flyway_schema_history
        VALUES (9999, '9999', 'later', 'SQL', 'V9999__later.sql', 1, 'x', now(), 1, true);
        """);
    assertThatThrownBy(() -> Database.open(url)).hasMessageContaining("newer version");
    assertThat(sql(url, STATE)).isEqualTo("{}|f");
  }

  private String sql(String storeUrl, String script) {
    return postgres.sql(name(storeUrl), script).strip();
  }

  private static String name(String storeUrl) {
    return storeUrl.replaceAll(".*/(\\w+)\\?.*", "$1");
  }
}
