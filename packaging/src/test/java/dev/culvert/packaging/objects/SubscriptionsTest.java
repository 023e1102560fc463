package dev.culvert.packaging.objects;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.Main;
import dev.culvert.cli.client.Environment;
import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Plant;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.HttpURLConnection;
import java.net.URL;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class SubscriptionsTest {
  private final Plant plant = Plant.direct();
  private final Client cli = plant.cli();

  @AfterEach
  void close() {
    plant.close();
  }

  @Test
  void watchGoesOnThroughARestartAndEndsWhenItsTokenIsRevoked() throws Exception {
    plant.load("orders", "SELECT 'A' AS wo_no, 1 AS qty");
    cli.put("object-types put", ObjectsTest.ORDER, "--wait");
    String cursor = cli.json("objects list Order").path("cursor").asText();
    JsonNode token = plant.admin().json("tokens create --role reader");
    Client reader = new Client(cli.url(), token.path("token").asText(), cli.ontology());
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Environment environment =
        new Environment(reader.variables(), InputStream.nullInputStream(), out, err, false);
    FutureTask<Integer> watch =
        new FutureTask<>(
            () -> Main.run(environment, "objects", "watch", "Order", "--from", cursor));
    new Thread(watch).start();

    cli.json("objects edit Order A --set note=1");
    await().atMost(Duration.ofMinutes(1)).until(() -> out.size() > 0);
    plant.platform().daemon().kill();
    plant.platform().restart();
    cli.json("objects edit Order A --set note=2");
    cli.json("objects edit Order A --set note=3");
    await().atMost(Duration.ofMinutes(1)).until(() -> out.toString(UTF_8).lines().count() >= 3);
    plant.admin().json("tokens revoke", token.path("rid").asText());

    assertThat(watch.get()).isEqualTo(1);
    assertThat(err.toString(UTF_8)).contains("revoked");
    assertThat(out.toString(UTF_8).lines().map(Client::parse))
        .map(change -> change.at("/before/note").asText() + ">" + change.at("/after/note").asText())
        .containsExactly("null>1", "1>2", "2>3");
  }

  /** More subscribers stall than the server has threads for them, or database connections. */
  @Test
  void subscribersThatDoNotReadHoldUpNobodyAndMissNothing() throws IOException {
    plant.load("orders", "SELECT '' AS wo_no, 1 AS qty LIMIT 0");
    cli.put("object-types put", ObjectsTest.ORDER, "--wait");
    String cursor = cli.json("objects list Order").path("cursor").asText();
    List<HttpURLConnection> stalled = new ArrayList<>();
    try {
      for (int i = 0; i < 30; i++) {
        stalled.add(subscribe(cursor));
      }
      plant.load(
          "orders",
          "SELECT rpad((1000 + n)::text, 8000, 'x') AS wo_no, n AS qty FROM generate_series(1, 1000) n");
      List<Integer> all = IntStream.rangeClosed(1, 1000).boxed().toList();
      stalled.add(subscribe(cursor));
      assertThat(quantities(stalled.get(30), 1000)).isEqualTo(all);
      assertThat(quantities(stalled.get(0), 1000)).isEqualTo(all);
    } finally {
      stalled.forEach(HttpURLConnection::disconnect);
    }
    await()
        .atMost(Duration.ofMinutes(1))
        .until(
            () -> cli.http("GET", "/metrics").body().contains("culvert_object_subscriptions 0.0"));
  }

  private HttpURLConnection subscribe(String cursor) throws IOException {
    URL url = new URL(cli.url() + "/api/v1/ontologies/-/object-changes/Order");
    HttpURLConnection http = (HttpURLConnection) url.openConnection();
    http.setRequestProperty("Authorization", "Bearer " + cli.token());
    http.setRequestProperty("Last-Event-ID", cursor);
    assertThat(http.getContentType()).startsWith("text/event-stream");
    return http;
  }

  private static List<Integer> quantities(HttpURLConnection http, int count) throws IOException {
    return new BufferedReader(new InputStreamReader(http.getInputStream(), UTF_8))
        .lines()
        .filter(line -> line.startsWith("data: "))
        .limit(count)
        .map(line -> Client.parse(line.substring("data: ".length())).at("/after/qty").asInt())
        .toList();
  }
}
