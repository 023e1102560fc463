package dev.culvert.packaging.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.relay.Listener;
import dev.culvert.relay.NetworkFaults;
import dev.culvert.relay.Rig;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** The publisher takes the same way out as the agent. */
class PublisherProxyTest {
  @Test
  void pipePublishesThroughAProxyWithALogin() throws IOException {
    Platform platform = Platform.shared();
    Client cli = platform.newOntology();
    Path folder = Scratch.folder("publisher");
    cli.json("streams create --api-name reports --key id");
    Path key =
        Files.writeString(
            folder.resolve("key"),
            cli.json("streams key create reports").path("publishKey").asText());
    Path login = Files.writeString(folder.resolve("login"), NetworkFaults.LOGIN + "\n");

    try (Listener proxy =
        NetworkFaults.webProxy(Rig.local(platform.wan().port()), platform.relayPort())) {
      Installed.agent(
              "pipe",
              "--key-file",
              key,
              "--state",
              folder.resolve("state"),
              "--proxy",
              "http://127.0.0.1:" + proxy.port(),
              "--proxy-login-file",
              login)
          .input("{\"id\": 7}\n")
          .run()
          .succeeded();
      assertThat(proxy.connections()).isPositive();
    }
    assertThat(cli.lines("streams export reports"))
        .map(row -> row.path("id").asInt())
        .containsExactly(7);
  }
}
