package dev.culvert.packaging.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What the site package holds for publishers. */
class ExampleAdaptersTest {
  private static final Path SHIPPED = Installed.AGENT.getParent().resolveSibling("publisher");

  private final Path folder = Scratch.folder("adapter");

  private Outcome readCsv(byte[] content, Object... flags) throws IOException {
    Path file = Files.write(folder.resolve("reports.csv"), content);
    return Program.of(SHIPPED.resolve("watch-csv"), file, "--key", "wo_no", "--once", flags).run();
  }

  @Test
  void theSqlAdapterFollowsATableAndDeletesNothingWhileItsQueryFails() throws Exception {
    PostgresServer server = PostgresServer.shared();
    String database = server.createDatabase();
    server.sql(
        database,
        "CREATE TABLE report AS SELECT n AS id, n * 1.50 AS qty, '车间' AS line FROM generate_series(1, 2) n");
    Path query =
        Files.writeString(folder.resolve("q.sql"), "\uFEFFSELECT *\r\nFROM report; -- all\r\n\r\n");
    String connection =
        "host=127.0.0.1 port=%s dbname=%s user=%s"
            .formatted(server.port(), database, DatabaseServer.USER);
    Pipe pipe = new Pipe(Platform.shared().newOntology(), "mes", "id");
    Program program =
        pipe.quick("--every", "100ms", "--", SHIPPED.resolve("poll-sql"), connection, query);

    try (Daemon publisher = program.env("PGPASSWORD", DatabaseServer.PASSWORD).start(pipe.log())) {
      publisher.awaitReady(() -> pipe.count("rows") == 2);
      server.sql(database, "ALTER TABLE report RENAME TO away");
      publisher.awaitReady(() -> publisher.log().contains("exited with status"));
      server.sql(database, "DELETE FROM away WHERE id = 1; ALTER TABLE away RENAME TO report");
      publisher.awaitReady(() -> pipe.count("rows") == 1);
      assertThat(pipe.export()).containsExactly("{\"id\":2,\"line\":\"车间\",\"qty\":3.00}");
      assertThat(pipe.count("events")).isEqualTo(3);
      server.sql(database, "DELETE FROM report");
      publisher.awaitReady(() -> pipe.count("rows") == 0);
    }
  }

  @Test
  void theCsvAdapterFollowsAFileAndDeletesNothingWhileItIsEmpty() throws Exception {
    Path file = Files.writeString(folder.resolve("reports.csv"), "wo_no,qty\nA,1\nB,2\n");
    Pipe pipe = new Pipe(Platform.shared().newOntology(), "mes", "wo_no");
    try (Daemon publisher =
        pipe.start(
            "--", SHIPPED.resolve("watch-csv"), file, "--key", "wo_no", "--settle", "0.05")) {
      publisher.awaitReady(() -> pipe.count("rows") == 2);
      Files.writeString(file, "");
      publisher.awaitReady(() -> publisher.log().contains("no line is a header"));
      publisher.awaitReady(() -> pipe.show().path("status").asText().equals("FAILING"));
      Files.writeString(file, "wo_no,qty\nB,3\n");
      publisher.awaitReady(() -> pipe.count("events") >= 4);
      assertThat(pipe.export()).containsExactly("{\"qty\":\"3\",\"wo_no\":\"B\"}");
      assertThat(pipe.count("events")).isEqualTo(4);
    }
  }

  /**
   * The first two attempts fail as on a share whose writer holds the file, which stays the same.
   */
  @Test
  void theCsvAdapterTriesALockedFileAgain() throws Exception {
    Path file = Files.writeString(folder.resolve("reports.csv"), "wo_no\nA\n");
    String locked =
        """
        import runpy, sys
        sys.argv.pop(0)
        refusals = [PermissionError("locked")] * 2
        def refuse(event, arguments):
            if event == "open" and arguments[0] == sys.argv[1] and refusals:
                raise refusals.pop()
        sys.addaudithook(refuse)
        runpy.run_path(sys.argv[0], run_name="__main__")
        """;
    Program program =
        Program.of(
            "python3",
            "-c",
            locked,
            SHIPPED.resolve("watch-csv"),
            file,
            "--key",
            "wo_no",
            "--settle",
            "0.01");
    try (Daemon adapter = program.start(folder.resolve("log"))) {
      adapter.awaitReady(() -> adapter.log().contains("{\"wo_no\": \"A\"}"));
      assertThat(adapter.process().isAlive()).isTrue();
    }
    Files.delete(file);
    assertThat(
            Program.of(SHIPPED.resolve("watch-csv"), file, "--key", "wo_no", "--settle", "0.01")
                .run())
        .as("one that stays away is a failure")
        .returns(1, Outcome::exit)
        .returns("", Outcome::out);
  }

  @Test
  void aCsvFileReadsTheSameHoweverItWasSaved() throws Exception {
    String expected = "[{\"wo_no\":\"007\",\"line\":\"车间, A\",\"note\":null}]";
    for (String saved :
        List.of(
            "wo_no,line,note\n007,\"车间, A\",",
            "\uFEFFsep=;\r\nDaily report\r\n\r\nWO No;Line;NOTE;\r\n007; 车间, A ;;\r\n;;;\r\n",
            "wo_no\tline\tnote\n\n007\t车间, A\t\n")) {
      assertThat(Client.parse(readCsv(saved.getBytes("UTF-8")).succeeded())).hasToString(expected);
    }
    byte[] gbk = "wo_no,line,note\n007,\"车间, A\",".getBytes("GBK");
    assertThat(Client.parse(readCsv(gbk, "--encoding", "gbk").succeeded())).hasToString(expected);
    assertThat(readCsv(gbk).err()).contains("--encoding");
    assertThat(readCsv("wo_no,qty\nA,1\nB".getBytes("UTF-8")))
        .returns("", Outcome::out)
        .matches(outcome -> outcome.err().contains("line 3"));
  }

  @Test
  void systemdFindsNoFaultInTheUnit() throws Exception {
    String unit = Files.readString(SHIPPED.resolve("culvert-publisher@.service"));
    Path file = folder.resolve("culvert-publisher@mes.service");
    Files.writeString(
        file, unit.replace("/opt/culvert-agent/bin/culvert-agent", Installed.AGENT.toString()));
    Outcome verdict = Program.of("systemd-analyze", "verify", file).run();
    verdict.succeeded();
    assertThat(verdict.err()).doesNotContain("culvert-publisher");
  }
}
