package dev.culvert.bench.tunnel;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.culvert.bench.Report;
import dev.culvert.relay.Rig;
import dev.culvert.testing.FaultProxy;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;

/** The tunnel against ssh. Arguments choose among loopback, delay, narrow, memory and recovery. */
public final class TunnelBench {
  private static final Duration ROUND_TRIP = Duration.ofMillis(50);
  private static final List<String> CIPHERS =
      List.of("aes128-gcm@openssh.com", "aes256-gcm@openssh.com", "chacha20-poly1305@openssh.com");
  private static final long MB = 1_000_000;

  private final Report report = new Report();
  private final Rig rig;
  private final Payloads source;
  private final SshServer sshd;
  private String cipher;

  private TunnelBench(Rig rig, Payloads source, SshServer sshd) {
    this.rig = rig;
    this.source = source;
    this.sshd = sshd;
  }

  public static void main(String[] arguments) throws Exception {
    List<String> parts =
        arguments.length > 0
            ? List.of(arguments)
            : List.of("loopback", "delay", "narrow", "memory", "recovery");
    try (Rig rig = new Rig();
        Payloads source = new Payloads();
        SshServer sshd = new SshServer()) {
      TunnelBench bench = new TunnelBench(rig, source, sshd);
      bench.findFastestCipher();
      for (String part : parts) {
        switch (part) {
          case "loopback" -> bench.loopback();
          case "delay" -> bench.delay();
          case "narrow" -> bench.narrow();
          case "memory" -> bench.memory();
          case "recovery" -> bench.recovery();
          default -> throw new IllegalArgumentException("There is no part named " + part);
        }
      }
      bench.report.print();
    }
    System.exit(0);
  }

  private void findFastestCipher() throws Exception {
    double best = 0;
    for (String candidate : CIPHERS) {
      try (Way ssh = sshd.forward(sshd.port(), source.port(), candidate, false)) {
        double rate =
            Math.max(
                ssh.rate(Payloads.Kind.NOISE, 200 * MB), ssh.rate(Payloads.Kind.NOISE, 200 * MB));
        cipher = rate > best ? candidate : cipher;
        best = Math.max(best, rate);
      }
    }
    System.out.println("ssh's fastest cipher here is " + cipher + ".\n");
  }

  private void loopback() throws Exception {
    try (Way ours = new AgentWay(rig, rig.port(), source.port());
        Way ssh = sshd.forward(sshd.port(), source.port(), cipher, false)) {
      ours.rate(Payloads.Kind.NOISE, 3000 * MB);
      compare("Loopback, random bytes", ours, "ssh", ssh, Payloads.Kind.NOISE, 1000 * MB, 5, 1.1);
      compare("Loopback, table text", ours, "ssh", ssh, Payloads.Kind.TEXT, 1000 * MB, 3, 1.1);
    }
  }

  private void delay() throws Exception {
    try (SlowLink toRelay = new SlowLink(rig.port(), ROUND_TRIP, Double.POSITIVE_INFINITY);
        SlowLink toSshd = new SlowLink(sshd.port(), ROUND_TRIP, Double.POSITIVE_INFINITY);
        Way ours = new AgentWay(rig, toRelay.port(), source.port());
        Way ssh = sshd.forward(toSshd.port(), source.port(), cipher, false)) {
      ours.rate(Payloads.Kind.NOISE, 1000 * MB);
      compare(
          "50 ms round trip, random bytes", ours, "ssh", ssh, Payloads.Kind.NOISE, 150 * MB, 3, 5);
    }
  }

  private void narrow() throws Exception {
    try (SlowLink toRelay = new SlowLink(rig.port(), ROUND_TRIP, 20e6);
        SlowLink toSshd = new SlowLink(sshd.port(), ROUND_TRIP, 20e6);
        Way ours = new AgentWay(rig, toRelay.port(), source.port());
        Way ssh = sshd.forward(toSshd.port(), source.port(), cipher, false);
        Way compressing = sshd.forward(toSshd.port(), source.port(), cipher, true)) {
      compare(
          "20 Mbit/s, table text",
          ours,
          "ssh -C",
          compressing,
          Payloads.Kind.TEXT,
          60 * MB,
          1,
          1.05);
      compare("20 Mbit/s, random bytes", ours, "ssh", ssh, Payloads.Kind.NOISE, 10 * MB, 1, 1);
      report.add(
          "20 Mbit/s, round trip beside a bulk tunnel",
          "ms",
          ours.roundTripBesideBulk(),
          "ssh",
          ssh.roundTripBesideBulk(),
          Report.Target.atMost(0.2));
    }
  }

  private void memory() throws Exception {
    try (Rig three = new Rig()) {
      three.addSpareRelays(2);
      memory(three);
    }
  }

  private void memory(Rig platform) throws Exception {
    try (SlowLink link = new SlowLink(platform.port(), ROUND_TRIP, 100e6);
        AgentWay agent = new AgentWay(platform, link.port(), source.port())) {
      Thread.sleep(2000);
      report.add(
          "Agent's resident memory, idle",
          "MB",
          agent.memory("VmRSS"),
          "budget",
          90,
          Report.Target.atMost(1));
      agent.runEight(25 * MB);
      report.add(
          "Agent's peak with eight tunnels compressing",
          "MB",
          agent.memory("VmHWM"),
          "budget",
          128,
          Report.Target.atMost(1));
      Thread.sleep(3000);
      report.add(
          "Agent's resident memory, idle after that",
          "MB",
          agent.memory("VmRSS"),
          "budget",
          90,
          Report.Target.atMost(1));
    }
  }

  /** The promised times, with the default settings that tests shorten. */
  private void recovery() throws Exception {
    try (FaultProxy link = new FaultProxy(rig.port());
        AgentWay agent = new AgentWay(rig, link.port(), source.port())) {
      rig.stopRelay();
      Thread.sleep(5000);
      rig.startRelay();
      promise("Online after the relay's return", 15, () -> rig.awaitInstances(agent.name(), 1));
      int dials = link.connections();
      link.stall();
      promise(
          "A silent link noticed at both ends",
          45,
          () -> {
            rig.awaitInstances(agent.name(), 0);
            await().atMost(Duration.ofMinutes(2)).until(() -> link.connections() > dials);
          });
      link.heal();
      rig.awaitInstances(agent.name(), 1);
      try (Socket tunnel = agent.open()) {
        promise(
            "A revoked agent's tunnel ended",
            5,
            () -> {
              rig.revoke(agent.name());
              assertThatThrownBy(tunnel.getInputStream()::read).isInstanceOf(SocketException.class);
            });
      }
    }
  }

  private void promise(String work, int seconds, Report.Work wait) throws Exception {
    report.add(work, "s", Report.seconds(wait), "budget", seconds, Report.Target.atMost(1));
  }

  /** The two take turns, and the medians are compared. */
  private void compare(
      String work,
      Way ours,
      String peer,
      Way theirs,
      Payloads.Kind kind,
      long bytes,
      int rounds,
      double target)
      throws Exception {
    double[] ourRates = new double[rounds];
    double[] theirRates = new double[rounds];
    for (int round = 0; round < rounds; round++) {
      ourRates[round] = ours.rate(kind, bytes);
      theirRates[round] = theirs.rate(kind, bytes);
    }
    report.add(
        work,
        "MB/s",
        Report.median(ourRates),
        peer,
        Report.median(theirRates),
        Report.Target.atLeast(target));
  }
}
