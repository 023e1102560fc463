package dev.culvert.worker.sources.postgresql;

import static org.awaitility.Awaitility.await;

import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.TestAuthority.Identity;
import dev.culvert.worker.sources.suite.SourceFixture;
import dev.culvert.worker.sources.suite.TlsSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

class PostgresTlsTest extends TlsSuite {
  private final Path folder = PostgresServer.ownedFolder();

  @Override
  protected DatabaseServer startRequiringTls(Identity identity) throws IOException {
    identity.writeTo(folder);
    Path rules = folder.resolve("hba.conf");
    Files.writeString(rules, "local all all trust\nhostssl all all 127.0.0.1/32 scram-sha-256\n");
    return PostgresServer.start(
        "ssl=on",
        "hba_file=" + rules,
        "ssl_cert_file=" + folder.resolve("server.crt"),
        "ssl_key_file=" + folder.resolve("server.key"));
  }

  @Override
  protected void show(DatabaseServer running, Identity identity) throws IOException {
    identity.writeTo(folder);
    String before = running.sql("postgres", "SELECT pg_conf_load_time()");
    running.sql("postgres", "SELECT pg_reload_conf()");
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> !running.sql("postgres", "SELECT pg_conf_load_time()").equals(before));
  }

  @Override
  protected SourceFixture fixture(DatabaseServer running) {
    return new PostgresFixture(running);
  }

  @Override
  protected DatabaseServer serverWithoutTls() {
    return PostgresServer.shared();
  }
}
