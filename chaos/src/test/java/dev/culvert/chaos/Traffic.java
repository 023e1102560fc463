package dev.culvert.chaos;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.culvert.packaging.harness.Client;
import java.io.UncheckedIOException;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;

/** Keeps the source changing, and has each server asked for imports and objects all the time. */
final class Traffic {
  /** The replies that blame the request or Culvert, when only an outage is to blame. */
  final List<String> wrongReplies = new CopyOnWriteArrayList<>();

  private final ScheduledExecutorService threads = Executors.newScheduledThreadPool(4);

  void start(Source source, List<Client> servers) {
    every(500, source::changeDatabase);
    every(500, source::changeReadings);
    for (Client server : servers) {
      every(
          4_000,
          () -> {
            for (Dataset each : Dataset.IMPORTS) {
              call(server, "POST", "connections/erp/imports/" + each.apiName + "/execute");
            }
            call(server, "GET", "objects/Account");
          });
    }
  }

  /** Asks for nothing more. */
  void stop() {
    threads.shutdown();
  }

  boolean hasStopped() {
    return threads.isTerminated();
  }

  private void every(long millis, Runnable work) {
    var unused = threads.scheduleWithFixedDelay(work, 0, millis, MILLISECONDS);
  }

  private void call(Client server, String method, String path) {
    try {
      HttpResponse<String> reply =
          server.http(method, "/api/v1/ontologies/" + server.ontology() + "/" + path);
      if (reply.statusCode() != 200 && reply.statusCode() != 503) {
        wrongReplies.add(path + ": " + reply.body());
      }
    } catch (UncheckedIOException away) {
      // The server is down, and the next turn tries again.
    }
  }
}
