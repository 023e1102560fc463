package dev.culvert.chaos;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Cluster;
import dev.culvert.packaging.harness.Node;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * One SIGSTOP catches a worker at four points at once: reading a source; in a commit, with the
 * dataset's pointer moved; in a commit that lacks only COMMIT, with the build's own row locked; and
 * in a sync that has written its objects.
 */
@Tag("system")
class PausedWorkerTest {
  private static final List<String> IMPORTS = List.of("reading", "moved", "ended");

  /** The last three wait for an advisory lock that the test holds. */
  private static final String STORE_GATES =
      """
      CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
      CREATE TRIGGER gate AFTER UPDATE ON dataset FOR EACH ROW
        WHEN (NEW.rid = '%s') EXECUTE FUNCTION gate();
      CREATE TRIGGER gate AFTER UPDATE ON build FOR EACH ROW
        WHEN (NEW.status = 'SUCCEEDED' AND NEW.target IN ('ended', 'Item')) EXECUTE FUNCTION gate();
      SELECT pg_advisory_lock(1);
      """;

  private static final String SOURCE_GATE =
      """
      CREATE TABLE item (id bigint, label text);
      INSERT INTO item VALUES (1, 'first');
      CREATE TABLE shut ();
      CREATE FUNCTION gate() RETURNS boolean LANGUAGE plpgsql AS $$
      BEGIN
        WHILE EXISTS (SELECT FROM shut) LOOP PERFORM pg_sleep(0.05); END LOOP;
        RETURN true;
      END $$;
      """;

  private Client cli;

  @Test
  @Timeout(value = 15, unit = MINUTES)
  void itsSuccessorCommitsAndOnWakingItCommitsNothingAndDeletesNothing() throws Exception {
    try (Source source = new Source(1);
        Cluster cluster = Cluster.of(1, 0, 1).start();
        Handle store = Jdbi.open(cluster.storeUrl())) {
      cli = cluster.newOntology();
      Workload.connect(cli, cluster.admin(cli.ontology()), source, List.of());
      define(source);
      Node sleeper = cluster.worker(0);

      List<String> builds = holdAtTheGates(source, store);
      sleeper.pause();
      List<Path> winnersFiles;
      try {
        source.sql("UPDATE item SET label = 'winner'; DELETE FROM shut");
        store.execute("SELECT pg_advisory_unlock(1)");
        cluster.addWorker().start();
        eventually(() -> count(store, "build WHERE status = 'SUCCEEDED' AND claims = 2") == 4);
        winnersFiles = neededFiles(cluster, store);
      } finally {
        sleeper.resume();
      }
      for (String build : builds) {
        eventually(() -> hasLetGo(sleeper, build));
      }

      for (String name : IMPORTS) {
        assertThat(cli.json("datasets transactions", name)).hasSize(2);
        assertThat(labels(name)).containsExactly("winner");
      }
      assertThat(count(store, "build WHERE status <> 'SUCCEEDED'")).isZero();
      assertThat(cli.json("objects get Item 1").path("version").asInt()).isEqualTo(1);
      assertThat(neededFiles(cluster, store)).isEqualTo(winnersFiles).allMatch(Files::exists);

      cluster.worker(1).kill();
      source.sql("UPDATE item SET label = 'awake'");
      cli.json("connectivity execute erp reading --wait");
      assertThat(labels("reading")).containsExactly("awake");
    }
  }

  private void define(Source source) {
    source.sql(SOURCE_GATE);
    for (String name : List.of("reading", "moved", "ended", "items")) {
      String query = "SELECT * FROM item" + (name.equals("reading") ? " WHERE gate()" : "");
      cli.put(
          "connectivity import erp",
          Map.of("apiName", name, "importMode", "SNAPSHOT", "query", query));
      cli.json("connectivity execute erp", name, "--wait");
    }
  }

  /** Returns the rids of the four builds, once each stands at its gate. */
  private List<String> holdAtTheGates(Source source, Handle store) {
    source.sql("UPDATE item SET label = 'sleeper'; INSERT INTO shut DEFAULT VALUES");
    store.execute(STORE_GATES.formatted(cli.json("datasets show moved").path("rid").asText()));
    IMPORTS.forEach(name -> cli.json("connectivity execute erp", name));
    cli.put(
        "object-types put",
        """
        apiName: Item
        primaryKey: id
        properties: {id: {type: long}}
        datasources: [{type: dataset, dataset: items, propertyMapping: {id: id}}]
        """);
    String gated =
        """
        pg_locks JOIN pg_database d ON d.oid = database
        WHERE datname = current_database() AND locktype = 'advisory' AND objid = 1 AND NOT granted
        """;
    eventually(() -> count(store, gated) == 3);
    eventually(
        () ->
            !source.sql("SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'").isEmpty());
    return store
        .select("SELECT rid FROM build WHERE status = 'RUNNING'")
        .mapTo(String.class)
        .list();
  }

  private static boolean hasLetGo(Node worker, String build) {
    return worker
        .daemon()
        .log()
        .lines()
        .anyMatch(
            line ->
                line.contains(build)
                    && line.matches(".*(no longer this worker's|to be taken over).*"));
  }

  private static List<Path> neededFiles(Cluster cluster, Handle store) {
    return store
        .select(
            """
            SELECT concat_ws('/', ontology_rid, dataset_rid, name)
            FROM dataset_file JOIN resource ON rid = dataset_rid ORDER BY 1
            """)
        .map((row, context) -> Path.of(cluster.storage(), row.getString(1)))
        .list();
  }

  private List<String> labels(String dataset) {
    return cli.lines("datasets export", dataset).stream()
        .map(row -> row.path("label").asText())
        .toList();
  }

  private static int count(Handle store, String from) {
    return store.select("SELECT count(*) FROM " + from).mapTo(int.class).one();
  }

  private static void eventually(Callable<Boolean> condition) {
    await().atMost(Chaos.PATIENCE).pollInSameThread().until(condition);
  }
}
