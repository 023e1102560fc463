package dev.culvert.agent.doctor;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.agent.control.AgentSettings;
import dev.culvert.agent.home.AllowList;
import dev.culvert.agent.home.AuditLog;
import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Home;
import dev.culvert.agent.network.Obstacle;
import dev.culvert.agent.network.RelayAccess;
import dev.culvert.agent.network.WebProxy;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.v1.BoxStanding;
import dev.culvert.proto.v1.CheckRequest;
import dev.culvert.proto.v1.EnrollmentGrpc;
import dev.culvert.proto.wire.Dialer;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Tries each thing that an agent depends on, and changes nothing. On the way to the relay it stops
 * at the first step that fails, since the later ones could only repeat it.
 */
public final class Doctor {
  private static final Duration CLOCK_TOLERANCE = Duration.ofMinutes(5);

  private final Home home;
  private final AgentSettings settings;

  public Doctor(Home home, AgentSettings settings) {
    this.home = home;
    this.settings = settings;
  }

  public List<Check> examine() {
    List<Check> checks = new ArrayList<>();
    Credentials credentials;
    try {
      credentials = Credentials.load(home);
    } catch (WireException e) {
      return List.of(Check.failed("enrolment", e));
    }
    checks.add(Check.passed("enrolment", "Enrolled as " + credentials + "."));
    checks.addAll(platform(credentials));
    checks.add(auditLog());
    checks.addAll(targets());
    return checks;
  }

  private List<Check> platform(Credentials credentials) {
    RelayAccess access;
    try {
      access = credentials.access(settings.environment(), settings.liveness(), settings.clock());
    } catch (WireException e) {
      return List.of(Check.failed("proxy", e));
    }
    List<Check> checks = new ArrayList<>();
    Optional<Obstacle> obstacle = access.probe();
    for (Obstacle.Step step : Obstacle.Step.values()) {
      String name = step.name().toLowerCase(Locale.ROOT);
      if (obstacle.isPresent() && obstacle.get().step() == step) {
        checks.add(new Check(name, false, obstacle.get().detail(), obstacle.get().hint()));
        return checks;
      }
      success(step, access).ifPresent(detail -> checks.add(Check.passed(name, detail)));
    }
    checks.addAll(standing(access, credentials.identity()));
    return checks;
  }

  private static Optional<String> success(Obstacle.Step step, RelayAccess access) {
    HostPort firstHop = access.proxy().map(WebProxy::address).orElse(access.address());
    return switch (step) {
      case DNS -> Optional.of(firstHop.host() + " has an address.");
      case FIREWALL -> Optional.of(firstHop + " takes connections.");
      case PROXY -> access.proxy().map(proxy -> proxy + " connects to " + access.address() + ".");
      case TLS -> Optional.of("The relay's certificate is from the platform's own authority.");
      case CLOCK -> Optional.empty();
    };
  }

  private List<Check> standing(RelayAccess access, Identity identity) {
    ManagedChannel channel = access.openChannel(identity);
    try {
      BoxStanding standing =
          EnrollmentGrpc.newBlockingStub(channel)
              .withDeadlineAfter(15, SECONDS)
              .check(CheckRequest.getDefaultInstance());
      return List.of(
          clock(Instant.ofEpochMilli(standing.getEpochMillis())),
          Check.passed("revocation", "The platform accepts this box."));
    } catch (StatusRuntimeException e) {
      WireException failure = access.explain(e);
      return List.of(
          Check.failed(
              failure.code().equals("UNAUTHENTICATED") ? "revocation" : "platform", failure));
    } finally {
      channel.shutdownNow();
    }
  }

  private Check clock(Instant platformTime) {
    Duration ahead = Duration.between(platformTime, settings.clock().instant());
    if (ahead.abs().compareTo(CLOCK_TOLERANCE) <= 0) {
      return Check.passed("clock", "The clock agrees with the platform's.");
    }
    return new Check(
        "clock",
        false,
        "This machine's clock is "
            + ahead.abs().plusSeconds(30).toMinutes()
            + " minutes "
            + (ahead.isNegative() ? "behind" : "ahead of")
            + " the platform's. Tunnels work, but the audit log's times are wrong.",
        "Set the clock, for example with `timedatectl set-ntp true`.");
  }

  private Check auditLog() {
    if (new AuditLog(home, settings.clock()).isWritable()) {
      return Check.passed("audit log", "The audit log can be written.");
    }
    return new Check(
        "audit log",
        false,
        "The audit log in " + home.directory() + " cannot be written, so every tunnel is refused.",
        "Give the directory and its files to the user that runs the agent.");
  }

  private List<Check> targets() {
    AllowList.Contents list;
    try {
      list = new AllowList(home).read();
    } catch (WireException e) {
      return List.of(Check.failed("allow list", e));
    }
    List<Check> checks = new ArrayList<>();
    list.problems()
        .forEach(
            problem ->
                checks.add(
                    new Check("allow list", false, problem, "Correct or remove that line.")));
    if (list.targets().isEmpty()) {
      checks.add(
          new Check(
              "allow list",
              false,
              "The allow list is empty, so the agent can reach no source.",
              "culvert-agent allow HOST:PORT --home " + home.directory()));
    }
    ExecutorService threads = Executors.newFixedThreadPool(32);
    try {
      List<CompletableFuture<Check>> dials =
          list.targets().stream()
              .map(target -> CompletableFuture.supplyAsync(() -> dial(target), threads))
              .toList();
      dials.forEach(dial -> checks.add(dial.join()));
    } finally {
      threads.shutdown();
    }
    return checks;
  }

  private Check dial(HostPort target) {
    String name = "target " + target;
    try {
      Dialer.connect(target, settings.dialLimit()).close();
      return Check.passed(name, target + " takes connections.");
    } catch (IOException e) {
      String hint =
          "Check that the database is running and listens on port "
              + target.port()
              + " of that address.";
      if (e instanceof UnknownHostException) {
        hint = "Check the name's spelling and this machine's DNS servers, or add it to /etc/hosts.";
      } else if (e instanceof SocketTimeoutException) {
        hint = "Allow TCP from this machine to " + target + " in the site's firewalls.";
      }
      return new Check(name, false, "Cannot reach " + target + ": " + Dialer.reason(e) + ".", hint);
    }
  }
}
