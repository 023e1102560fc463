package dev.culvert.bench.scale;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import dev.culvert.agent.control.Agent;
import dev.culvert.agent.control.AgentSettings;
import dev.culvert.agent.home.AllowList;
import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Enroller;
import dev.culvert.agent.home.Home;
import dev.culvert.agent.network.RelayAccess;
import dev.culvert.packaging.harness.Client;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.testing.Scratch;
import dev.culvert.worker.tunnel.TunnelRoute;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;

/** Many sites in this JVM. Each is the agent's own code, with its own home, key and connection. */
final class Fleet {
  /** Below the number of enrolments that a relay takes at once. */
  private static final int ENROLLING = 4;

  private static final int STARTING = 250;

  private final Client developer;
  private final List<Member> members = new ArrayList<>();

  private record Member(Home home, Peer.Box box) {}

  Fleet(Client developer) {
    this.developer = developer;
  }

  void enroll(int count, HostPort source) throws Exception {
    Path homes = Scratch.folder("fleet");
    ExecutorService threads = Executors.newFixedThreadPool(ENROLLING);
    List<Callable<Member>> enrolments =
        IntStream.range(0, count)
            .<Callable<Member>>mapToObj(n -> () -> enroll(homes, "site-" + n, source))
            .toList();
    for (Future<Member> enrolled : threads.invokeAll(enrolments)) {
      members.add(enrolled.get());
    }
    threads.shutdown();
  }

  private Member enroll(Path homes, String name, HostPort source) {
    String token = call(developer.with(Map.of("apiName", name)), "POST").path("token").asText();
    Invitation invitation = Invitation.parse(Invitation.Kind.AGENT_TOKEN, token);
    Home home = new Home(homes.resolve(name));
    Credentials credentials =
        new Enroller(home).enroll(invitation, RelayAccess.of(invitation, Optional.empty()), false);
    new AllowList(home).allow(source);
    return new Member(home, (Peer.Box) credentials.identity().peer());
  }

  private static JsonNode call(Client client, String method) {
    HttpResponse<String> reply =
        client.http(method, "/api/v1/ontologies/" + client.ontology() + "/agents");
    assertThat(reply.statusCode()).as(reply::body).isBetween(200, 299);
    return Client.parse(reply.body());
  }

  /** Returns when all are online. */
  void start() {
    AgentSettings usual = AgentSettings.standard();
    // Without the environment, whose proxy is not for loopback.
    AgentSettings settings =
        new AgentSettings(
            Map.of(),
            usual.clock(),
            usual.liveness(),
            usual.dialLimit(),
            usual.drainLimit(),
            AgentSettings.Sleeper.REAL);
    int started = 0;
    for (List<Member> batch : Lists.partition(members, STARTING)) {
      batch.forEach(member -> Agent.start(member.home(), settings));
      started += batch.size();
      awaitOnline(started);
    }
  }

  /** As the server sees it. */
  int online() {
    return Collections.frequency(
        Streams.stream(call(developer, "GET")).map(agent -> agent.path("status").asText()).toList(),
        "ONLINE");
  }

  void awaitOnline(int expected) {
    await()
        .atMost(Duration.ofMinutes(10))
        .pollInterval(Duration.ofSeconds(1))
        .until(this::online, count -> count == expected);
  }

  /** Through the agents in turn. */
  TunnelRoute route(int number, HostPort source) {
    Peer.Box box = members.get(number % members.size()).box();
    return new TunnelRoute(
        box.ontologyRid(), List.of(box.agentRid()), source.host(), source.port(), "bench", false);
  }
}
