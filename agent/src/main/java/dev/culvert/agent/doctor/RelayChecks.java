package dev.culvert.agent.doctor;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.agent.control.AgentSettings;
import dev.culvert.agent.home.AllowList;
import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Home;
import dev.culvert.agent.network.KnownRelays;
import dev.culvert.agent.network.NetworkFault;
import dev.culvert.agent.network.RelayAccess;
import dev.culvert.agent.network.WebProxy;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.v1.BoxStanding;
import dev.culvert.proto.v1.CheckRequest;
import dev.culvert.proto.v1.EnrollmentGrpc;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Tries the way to each relay, as far as the first step that fails, since the later ones could only
 * repeat it. One relay is enough, so the others fail only when all do.
 */
final class RelayChecks {
  private static final Duration CLOCK_TOLERANCE = Duration.ofMinutes(5);

  private final Home home;
  private final AgentSettings settings;
  private final Credentials credentials;

  /** The steps on the way to one address of a relay. */
  private record Walk(String relay, HostPort address, List<Diagnosis> steps) {
    boolean arrived() {
      return steps.stream().anyMatch(step -> step.name().equals("revocation"));
    }

    Diagnosis summary(boolean needed) {
      String name = "relay " + relay;
      Diagnosis last = steps.get(steps.size() - 1);
      if (arrived()) {
        return Diagnosis.passed(name, address + " answers.");
      }
      return needed
          ? new Diagnosis(name, false, last.detail(), last.hint())
          : Diagnosis.passed(
              name, "Not in use; another relay serves. " + last.detail() + " " + last.hint());
    }
  }

  RelayChecks(Home home, AgentSettings settings, Credentials credentials) {
    this.home = home;
    this.settings = settings;
    this.credentials = credentials;
  }

  List<Diagnosis> examine() {
    KnownRelays known;
    try {
      known = credentials.relays(home).known();
    } catch (WireException e) {
      return List.of(Diagnosis.failed("relays", e));
    }
    List<Walk> walks =
        known.ways().stream()
            .map(
                way ->
                    CompletableFuture.supplyAsync(
                        () -> walk(known, way), work -> new Thread(work, "doctor").start()))
            .toList()
            .stream()
            .map(CompletableFuture::join)
            .toList();
    Walk best = best(walks);
    List<Diagnosis> checks = new ArrayList<>(best.steps());
    if (walks.size() > 1) {
      walks.forEach(walk -> checks.add(walk.summary(!best.arrived())));
    }
    return checks;
  }

  private static Walk best(List<Walk> walks) {
    return walks.stream().filter(Walk::arrived).findFirst().orElse(walks.get(0));
  }

  private Walk walk(KnownRelays known, KnownRelays.Way way) {
    List<Walk> walks = new ArrayList<>();
    for (HostPort address : way.addresses()) {
      if (walks.stream().noneMatch(Walk::arrived)) {
        walks.add(new Walk(way.name(), address, steps(known, address)));
      }
    }
    return best(walks);
  }

  private List<Diagnosis> steps(KnownRelays known, HostPort address) {
    RelayAccess access;
    try {
      access =
          credentials.access(
              address, settings.environment(), settings.liveness(), settings.clock());
      known.checkOutward(access, () -> new AllowList(home).read().targets());
    } catch (WireException e) {
      return List.of(
          Diagnosis.failed(e.code().equals("TARGET_NOT_ALLOWED") ? "relays" : "proxy", e));
    }
    List<Diagnosis> checks = new ArrayList<>();
    Optional<NetworkFault> obstacle = access.probe();
    for (NetworkFault.Step step : NetworkFault.Step.values()) {
      String name = step.name().toLowerCase(Locale.ROOT);
      if (obstacle.isPresent() && obstacle.get().step() == step) {
        checks.add(new Diagnosis(name, false, obstacle.get().detail(), obstacle.get().hint()));
        return checks;
      }
      success(step, access).ifPresent(detail -> checks.add(Diagnosis.passed(name, detail)));
    }
    checks.addAll(standing(access, credentials.identity()));
    return checks;
  }

  private static Optional<String> success(NetworkFault.Step step, RelayAccess access) {
    HostPort firstHop = access.proxy().map(WebProxy::address).orElse(access.address());
    return switch (step) {
      case DNS -> Optional.of(firstHop.host() + " has an address.");
      case FIREWALL -> Optional.of(firstHop + " takes connections.");
      case PROXY -> access.proxy().map(proxy -> proxy + " connects to " + access.address() + ".");
      case TLS -> Optional.of("The relay's certificate is from the platform's own authority.");
      case CLOCK -> Optional.empty();
    };
  }

  private List<Diagnosis> standing(RelayAccess access, Identity identity) {
    ManagedChannel channel = access.openChannel(identity);
    try {
      BoxStanding standing =
          EnrollmentGrpc.newBlockingStub(channel)
              .withDeadlineAfter(15, SECONDS)
              .check(CheckRequest.getDefaultInstance());
      return List.of(
          clock(Instant.ofEpochMilli(standing.getEpochMillis())),
          Diagnosis.passed("revocation", "The platform accepts this box."));
    } catch (StatusRuntimeException e) {
      WireException failure = access.explain(e);
      return List.of(
          Diagnosis.failed(
              failure.code().equals("UNAUTHENTICATED") ? "revocation" : "platform", failure));
    } finally {
      channel.shutdownNow();
    }
  }

  private Diagnosis clock(Instant platformTime) {
    Duration ahead = Duration.between(platformTime, settings.clock().instant());
    if (ahead.abs().compareTo(CLOCK_TOLERANCE) <= 0) {
      return Diagnosis.passed("clock", "The clock agrees with the platform's.");
    }
    return new Diagnosis(
        "clock",
        false,
        "This machine's clock is "
            + ahead.abs().plusSeconds(30).toMinutes()
            + " minutes "
            + (ahead.isNegative() ? "behind" : "ahead of")
            + " the platform's. Tunnels work, but the audit log's times are wrong.",
        "Set the clock, for example with `timedatectl set-ntp true`.");
  }
}
