package dev.culvert.store.database;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.testing.PgBouncer;
import dev.culvert.testing.PostgresServer;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PoolerTest {
  private final PostgresServer postgres = PostgresServer.shared();
  private final String url = postgres.newStoreUrl();
  private final String databaseName = url.replaceAll("\\?.*", "").replaceAll(".*/", "");

  @Test
  void transactionModeIsRefusedWhicheverSessionItLendsNext() throws IOException {
    for (String order : new String[] {"server_round_robin = 0", "server_round_robin = 1"}) {
      try (PgBouncer pooler =
          new PgBouncer(postgres, databaseName, "pool_mode = transaction", order)) {
        assertThatThrownBy(() -> Database.open(through(pooler)).close())
            .isInstanceOf(CulvertException.class)
            .hasMessageContaining("shares sessions");
      }
    }
  }

  @Test
  void sessionModeServes() throws IOException {
    try (PgBouncer pooler = new PgBouncer(postgres, databaseName, "pool_mode = session");
        Database database = Database.open(through(pooler))) {
      String name =
          database.query(
              handle -> handle.select("SHOW application_name").mapTo(String.class).one());
      assertThat(name).startsWith("culvert process ");
    }
  }

  private String through(PgBouncer pooler) {
    return url.replace(":" + postgres.port() + "/", ":" + pooler.port() + "/");
  }
}
