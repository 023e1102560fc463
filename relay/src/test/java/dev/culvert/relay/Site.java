package dev.culvert.relay;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.agent.control.Agent;
import dev.culvert.agent.control.AgentSettings;
import dev.culvert.agent.doctor.Diagnosis;
import dev.culvert.agent.doctor.Doctor;
import dev.culvert.agent.home.AllowList;
import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Enroller;
import dev.culvert.agent.home.Home;
import dev.culvert.agent.network.RelayAccess;
import dev.culvert.agent.network.WebProxy;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Liveness;
import dev.culvert.store.json.Json;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** A box whose agent runs in this JVM. A test may change its fields before it starts. */
public final class Site implements AutoCloseable {
  public final Home home = new Home(Scratch.folder("site"));

  /** The pauses that the agent has chosen before it dialled a relay again. */
  final List<Duration> pauses = new CopyOnWriteArrayList<>();

  Clock clock;
  Optional<WebProxy> proxy = Optional.empty();
  Liveness liveness = Liveness.DEFAULT;
  Duration dialLimit = Duration.ofSeconds(10);
  Duration drainLimit = Duration.ZERO;

  /** Much greater, and a short outage would use up the dials that come before a long rest. */
  int pauseDivisor = 4;

  private Agent agent;

  Site(Clock clock) {
    this.clock = clock;
  }

  Credentials enroll(Invitation token) {
    return enroll(token, false);
  }

  Credentials enroll(Invitation token, boolean replace) {
    return new Enroller(home)
        .enroll(
            token,
            new RelayAccess(token.relay(), token.authority(), proxy, liveness, clock),
            replace);
  }

  public void start() {
    agent = Agent.start(home, settings());
  }

  public Credentials credentials() {
    return Credentials.load(home);
  }

  public String name() {
    return credentials().agentName();
  }

  AllowList allowList() {
    return new AllowList(home);
  }

  List<JsonNode> audit() throws IOException {
    Path file = home.directory().resolve("audit.jsonl");
    return Files.exists(file)
        ? Files.readAllLines(file).stream().map(line -> Json.read(line, JsonNode.class)).toList()
        : List.of();
  }

  List<String> events() throws IOException {
    return audit().stream().map(line -> line.path("event").asText()).toList();
  }

  public List<HostPort> knownRelays() {
    return credentials().relays(home).known().addresses();
  }

  public List<Diagnosis> checks() {
    return new Doctor(home, settings()).examine(true);
  }

  public List<Diagnosis> failedChecks() {
    return checks().stream().filter(check -> !check.ok()).toList();
  }

  private AgentSettings settings() {
    return new AgentSettings(Map.of(), clock, liveness, dialLimit, drainLimit, this::sleep);
  }

  private void sleep(Duration pause) throws InterruptedException {
    pauses.add(pause);
    AgentSettings.Sleeper.REAL.sleep(pause.dividedBy(pauseDivisor));
  }

  @Override
  public void close() {
    if (agent != null) {
      agent.close();
      agent = null;
    }
  }
}
