package dev.culvert.packaging.imports;

import static org.awaitility.Awaitility.await;

import dev.culvert.packaging.harness.Plant;
import java.time.Duration;

/** Holds a query in a PostgreSQL source, for as long as a test needs a build to be reading. */
final class Gate {
  /** Returns one row, once the gate is open. */
  static final String QUERY = "SELECT pass_gate() AS n";

  private final Plant plant;

  Gate(Plant plant) {
    this.plant = plant;
    plant.sql(
        """
        CREATE TABLE gate_is_open ();
        CREATE FUNCTION pass_gate() RETURNS integer LANGUAGE plpgsql AS $$
        BEGIN
          WHILE NOT EXISTS (SELECT FROM gate_is_open) LOOP PERFORM pg_sleep(0.05); END LOOP;
          RETURN 1;
        END $$;
        """);
  }

  void open() {
    plant.sql("INSERT INTO gate_is_open DEFAULT VALUES");
  }

  /** Waits until so many queries stand at it. */
  void awaitWaiting(int queries) {
    awaitWaiting(queries, Duration.ofMinutes(1));
  }

  void awaitWaiting(int queries, Duration limit) {
    await()
        .atMost(limit)
        .until(
            () ->
                plant
                    .sql(
                        """
                        SELECT count(*) FROM pg_stat_activity
                        WHERE datname = current_database() AND wait_event = 'PgSleep'
                        """)
                    .equals(String.valueOf(queries)));
  }
}
