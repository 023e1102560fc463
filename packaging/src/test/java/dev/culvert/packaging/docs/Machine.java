package dev.culvert.packaging.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import dev.culvert.testing.Daemon;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.PostgresServer;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import dev.culvert.testing.TestAuthority;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/**
 * A reader's machine, made of namespaces, where the manual's ports, paths and host names work as
 * they are written. It has no network but its own loopback, and all its processes end with it.
 */
final class Machine implements AutoCloseable {
  private static final Pattern HOST =
      Pattern.compile("[a-z][a-z0-9.-]*\\.(example\\.com|internal)\\b");

  private final Path home = Scratch.folder("docs");
  private final Daemon shell;

  Machine() throws Exception {
    Set<String> hosts = new TreeSet<>();
    for (Page page : Page.all()) {
      HOST.matcher(page.text()).results().forEach(host -> hosts.add(host.group()));
    }
    issueCertificates(hosts);
    String trust = "-Djavax.net.ssl.trustStore=%s -Djavax.net.ssl.trustStorePassword=public";
    shell =
        Program.of(
                "unshare --map-root-user --mount --net --pid --fork --kill-child --mount-proc"
                    .split(" "),
                "bash",
                resource("machine.sh"),
                hosts)
            .in(home)
            .env("HOME", home.toString())
            .env("CHECKOUT", Page.CHECKOUT.toString())
            .env("TLS", home.resolve("tls").toString())
            .env("POSTGRES", PostgresServer.program("initdb").getParent().toString())
            .env("JAVA_HOME", System.getProperty("java.home"))
            .env("TEST_CLASS_PATH", System.getProperty("java.class.path"))
            .env(
                "JAVA_OPTS",
                "-XX:TieredStopAtLevel=1 " + trust.formatted(home.resolve("tls/trusted.p12")))
            .start(home.resolve("log"));
  }

  /** Follows the page in one shell, in a new folder, until a command fails. */
  Outcome follow(Page page, String first) throws Exception {
    Path folder = Files.createTempDirectory(home, "page");
    StringBuilder script = new StringBuilder("source '" + resource("reader.sh") + "'\n");
    script.append(first).append('\n');
    for (Page.Step step : page.script()) {
      script.append("echo '== %s:%d'\n".formatted(page, step.line()));
      script.append(
          step.kind() == Page.Kind.HIDDEN
              ? step.text() + "\n"
              : "{\n%s\n} >\"$OUT\"\ncat \"$OUT\"\n".formatted(step.text()));
    }
    Files.writeString(folder.resolve("script"), script.append("all_still_run\n"));
    OutputStream keyboard = shell.process().getOutputStream();
    String line = "cd '%s'; bash script </dev/null >log 2>&1; echo $? >ending; mv ending exit\n";
    keyboard.write(line.formatted(folder).getBytes(UTF_8));
    keyboard.flush();
    try {
      await()
          .atMost(Duration.ofMinutes(8))
          .until(() -> Files.exists(folder.resolve("exit")) || !shell.process().isAlive());
      int exit = Integer.parseInt(Files.readString(folder.resolve("exit")).strip());
      return new Outcome(page.toString(), exit, log(folder), "");
    } catch (IOException | RuntimeException e) {
      throw new AssertionError(page + " did not end:\n" + shell.log() + log(folder), e);
    }
  }

  private static String log(Path folder) throws IOException {
    Path log = folder.resolve("log");
    return Files.exists(log) ? new String(Files.readAllBytes(log), UTF_8) : "";
  }

  private void issueCertificates(Set<String> hosts) throws IOException, GeneralSecurityException {
    TestAuthority authority = new TestAuthority("docs");
    for (String host : hosts) {
      authority.issue(host).writeTo(Files.createDirectories(home.resolve("tls").resolve(host)));
    }
    Files.writeString(home.resolve("tls/ca.crt"), authority.pem());
    KeyStore trusted = KeyStore.getInstance("PKCS12");
    trusted.load(null, null);
    trusted.setCertificateEntry(
        "docs",
        CertificateFactory.getInstance("X.509")
            .generateCertificate(new ByteArrayInputStream(authority.pem().getBytes(UTF_8))));
    try (OutputStream out = Files.newOutputStream(home.resolve("tls/trusted.p12"))) {
      trusted.store(out, "public".toCharArray());
    }
  }

  private static Path resource(String name) throws Exception {
    return Path.of(Machine.class.getResource(name).toURI());
  }

  @Override
  public void close() {
    shell.kill();
  }
}
