package dev.culvert.packaging.mainjob;

import dev.culvert.testing.Daemon;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/**
 * A network namespace joined to this one by one cable. What listens on its loopback cannot be
 * reached from outside. Where namespaces cannot be made, the site shares this network.
 *
 * @param enter the words that run a command at the site
 * @param platformHost the platform's address, as the site reaches it
 */
record SiteNetwork(List<String> enter, String platformHost, Daemon holder)
    implements AutoCloseable {
  static SiteNetwork create() throws Exception {
    if (Program.of("unshare", "--net", "true").run().exit() != 0) {
      return new SiteNetwork(List.of(), "127.0.0.1", null);
    }
    Daemon holder =
        Program.of("unshare", "--net", "cat").start(Scratch.folder("site").resolve("log"));
    long pid = holder.process().pid();
    Path own = Files.readSymbolicLink(Path.of("/proc/self/ns/net"));
    Path namespace = Path.of("/proc/" + pid + "/ns/net");
    holder.awaitReady(() -> !Files.readSymbolicLink(namespace).equals(own));

    // From the range that is set aside for tests. The cable goes when the namespace does.
    String subnet = "198.18." + pid % 250 + ".";
    String cable = "culvert" + pid;
    List<String> enter = List.of("nsenter", "--net=" + namespace);
    ip(List.of(), "link add " + cable + " type veth peer name uplink netns " + pid);
    ip(List.of(), "address add " + subnet + "1/30 dev " + cable);
    ip(List.of(), "link set " + cable + " up");
    ip(enter, "address add " + subnet + "2/30 dev uplink");
    ip(enter, "link set uplink up");
    ip(enter, "link set lo up");
    return new SiteNetwork(enter, subnet + "1", holder);
  }

  boolean isolated() {
    return holder != null;
  }

  private static void ip(List<String> enter, String command) {
    Program.of(enter, "ip", command.split(" ")).run().succeeded();
  }

  @Override
  public void close() {
    if (isolated()) {
      holder.close();
    }
  }
}
