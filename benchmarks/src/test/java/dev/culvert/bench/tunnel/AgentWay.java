package dev.culvert.bench.tunnel;

import dev.culvert.packaging.harness.Installed;
import dev.culvert.relay.Listener;
import dev.culvert.relay.Rig;
import dev.culvert.testing.Daemon;
import dev.culvert.testing.Scratch;
import dev.culvert.worker.tunnel.TunnelRoute;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.stream.Stream;

/** The built agent, started by its launcher with no flags, behind a link to this JVM's relay. */
final class AgentWay implements Way {
  private final Rig rig;
  private final String name = "box-" + UUID.randomUUID();
  private final TunnelRoute route;
  private final Daemon daemon;

  AgentWay(Rig rig, int linkPort, int sourcePort) {
    this.rig = rig;

    Path home = Scratch.folder("agent");
    Installed.agent("enroll", "--home", home, "--allow", Rig.local(sourcePort))
        .input(Rig.via(rig.register(name), Rig.local(linkPort)).encode())
        .run()
        .succeeded();
    daemon = Installed.agent("run", "--home", home).env("JAVA_HOME", "").start(home.resolve("log"));
    rig.awaitInstances(name, 1);
    route = rig.route(name, Rig.local(sourcePort));
  }

  @Override
  public Socket open() {
    return rig.open(route);
  }

  String name() {
    return name;
  }

  /** A line of the kernel's status of the agent, such as VmRSS or its peak VmHWM, in MB. */
  double memory(String field) throws IOException {
    return Files.readAllLines(Path.of("/proc/" + daemon.process().pid() + "/status")).stream()
        .filter(line -> line.startsWith(field))
        .mapToDouble(line -> Long.parseLong(line.replaceAll("\\D", "")) * 1024 / 1e6)
        .sum();
  }

  /** Keeps eight tunnels busy with this much text each. */
  void runEight(long bytes) throws Exception {
    for (Future<Double> tunnel :
        Stream.generate(() -> Listener.spawn(() -> rate(Payloads.Kind.TEXT, bytes)))
            .limit(8)
            .toList()) {
      tunnel.get();
    }
  }

  @Override
  public void close() {
    daemon.close();
  }
}
