package dev.culvert.store.formats;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.database.Database;
import dev.culvert.testing.PostgresServer;
import org.flywaydb.core.Flyway;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;

/** The stored fixture's types are too small to have indexes on properties. */
class TypedObjectsMigrationTest {
  @Test
  void onlyTheUntypedIndexesAreDropped() {
    String url = PostgresServer.shared().newStoreUrl();
    Flyway.configure().dataSource(url, null, null).target("14").load().migrate();
    try (Handle handle = Jdbi.open(url)) {
      handle.execute(
          """
          CREATE TABLE object_7 (id bytea PRIMARY KEY, shown text, waiting text);
          CREATE INDEX object_7_value_2 ON object_7 (left(shown, 100), id);
          CREATE INDEX object_7_number_13 ON object_7 (left(shown, 100), id);
          CREATE INDEX object_7_live ON object_7 (id) WHERE waiting IS NULL
          """);

      Database.open(url).close();

      String indexes = "SELECT indexname FROM pg_indexes WHERE tablename = 'object_7'";
      assertThat(handle.select(indexes).mapTo(String.class).list())
          .containsExactlyInAnyOrder("object_7_pkey", "object_7_live");
    }
  }
}
