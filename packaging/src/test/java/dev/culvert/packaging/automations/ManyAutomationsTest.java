package dev.culvert.packaging.automations;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import dev.culvert.packaging.streams.Pipe;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ManyAutomationsTest {
  private static final int AUTOMATIONS = 120;

  @Test
  void allSendAFullBatchToASlowReceiverWithinTheHeap() throws IOException {
    Platform platform = Platform.shared();
    Client cli = platform.newOntology();
    Pipe pipe = new Pipe(cli, "notes", "id");
    pipe.mirror("Note", "id", "text:string");
    try (Receiver receiver = new Receiver()) {
      receiver.reply =
          exchange -> {
            Thread.sleep(500);
            exchange.sendResponseHeaders(204, -1);
          };
      platform
          .admin(cli.ontology())
          .put(
              "connectivity egress create",
              Map.of("apiName", "hooks", "host", "127.0.0.1", "port", receiver.port()));
      for (int i = 0; i < AUTOMATIONS; i++) {
        cli.put(
            "automations upsert",
            """
            apiName: rule-%s
            condition: {type: objectSet, objectType: Note, where: 'id >= 0', on: [added]}
            effects: [{type: function, url: '%s', egress: hooks}]
            """
                .formatted(i, receiver.url()));
      }

      String rows =
          IntStream.range(0, 10)
              .mapToObj(id -> "{\"id\":%s,\"text\":\"λ%s\"}".formatted(id, "x".repeat(100_000)))
              .collect(joining(",", "[", "]"));
      pipe.program().input(rows).run().succeeded();

      platform.daemon().awaitReady(() -> receiver.calls.size() >= AUTOMATIONS);
      platform.daemon().awaitReady(() -> receiver.moves().size() >= 10 * AUTOMATIONS);
      List<String> moves = receiver.moves();
      assertThat(moves)
          .hasSize(10 * AUTOMATIONS)
          .filteredOn("added 9"::equals)
          .hasSize(AUTOMATIONS);
    }
  }
}
