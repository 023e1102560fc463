package dev.culvert.bench.tunnel;

import dev.culvert.proto.wire.TcpDialer;
import dev.culvert.relay.Rig;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The peer: an sshd of its own on loopback, which stands where the relay does. */
final class SshServer implements AutoCloseable {
  private final Path folder = Scratch.folder("sshd");
  private final int port = Scratch.freePort();
  private final Daemon daemon;

  SshServer() throws IOException {
    for (String key : List.of("host", "user")) {
      Program.of("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder.resolve(key))
          .run()
          .succeeded();
    }
    Files.writeString(
        folder.resolve("known"), "bench " + Files.readString(folder.resolve("host.pub")));
    String config =
        """
        ListenAddress 127.0.0.1:%2$s
        HostKey %1$s/host
        AuthorizedKeysFile %1$s/user.pub
        PidFile none
        StrictModes no
        PasswordAuthentication no
        KbdInteractiveAuthentication no
        """;
    Path file = Files.writeString(folder.resolve("config"), config.formatted(folder, port));
    // As root, sshd needs /run/sshd. It gets one of its own, so the system is left as it is.
    String ownRun = "mount -t tmpfs tmpfs /run && mkdir -m 755 /run/sshd && exec \"$@\"";
    List<String> prepared =
        Scratch.isRoot() ? List.of("unshare", "--mount", "sh", "-c", ownRun, "sh") : List.of();
    daemon =
        Program.of(prepared, "/usr/sbin/sshd", "-D", "-e", "-f", file).start(folder.resolve("log"));
    daemon.awaitReady(() -> daemon.log().contains("listening"));
  }

  int port() {
    return port;
  }

  /** {@code ssh -R} from the site, by way of its link, and {@code ssh -L} from the worker. */
  Way forward(int linkPort, int sourcePort, String cipher, boolean compress) {
    int middle = Scratch.freePort();
    int local = Scratch.freePort();
    Daemon site = ssh(linkPort, cipher, compress, "-R", middle, sourcePort);
    site.awaitReady(() -> site.log().contains("remote forward success"));
    Daemon worker = ssh(port, cipher, false, "-L", local, middle);
    worker.awaitReady(() -> worker.log().contains("Entering interactive session"));
    return new Way() {
      @Override
      public Socket open() throws IOException {
        return TcpDialer.connect(Rig.local(local), Duration.ofSeconds(10)).socket();
      }

      @Override
      public void close() {
        worker.close();
        site.close();
      }
    };
  }

  private Daemon ssh(
      int to, String cipher, boolean compress, String direction, int from, int onTo) {
    List<String> options =
        List.of(
            "BatchMode=yes",
            "IdentitiesOnly=yes",
            "IdentityAgent=none",
            "ExitOnForwardFailure=yes",
            "HostKeyAlias=bench",
            "UserKnownHostsFile=" + folder.resolve("known"),
            "Compression=" + (compress ? "yes" : "no"));
    return Program.of(
            List.of(
                "ssh",
                "-v",
                "-N",
                "-F",
                "/dev/null",
                "-i",
                folder.resolve("user"),
                "-c",
                cipher,
                "-p",
                to),
            options.stream().map(option -> "-o" + option).toList(),
            List.of(direction, "127.0.0.1:" + from + ":127.0.0.1:" + onTo, "127.0.0.1"))
        .start(folder.resolve("ssh-" + from));
  }

  @Override
  public void close() {
    daemon.close();
  }
}
