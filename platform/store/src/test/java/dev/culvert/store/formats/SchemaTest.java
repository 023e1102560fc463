package dev.culvert.store.formats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.database.Database;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SchemaTest {
  private static final String STATE =
      "SELECT restored_after, queued_at > now() - interval '1 day' FROM object_type, build";

  private final PostgresServer postgres = PostgresServer.shared();
  private final String url = postgres.newStoreUrl();

  @BeforeEach
  void aTypeWithChangesAndAnOldQueuedBuild() {
    Database.open(url).close();
    sql(
        url,
        """
        INSERT INTO ontology VALUES ('o', 'o');
        INSERT INTO resource VALUES ('t', 'o', 'OBJECT_TYPE', 'T', '{}');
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
