package dev.culvert.cli.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.CommandFailure;
import dev.culvert.cli.client.JsonTrees;
import dev.culvert.cli.client.Request;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Prints a type's changes until it is stopped or refused, going on where it was after an outage.
 */
final class Watch {
  /** The server sends a heartbeat several times within this. */
  private static final int SILENCE_MILLIS = 30_000;

  private static final int PAUSE_MILLIS = 1_000;
  private static final String STALE = ": stale";

  private final Cli cli;
  private final String type;
  private @Nullable String cursor;
  private boolean everConnected;
  private boolean connected;
  private boolean stale;

  Watch(Cli cli, String type, @Nullable String from) {
    this.cli = cli;
    this.type = type;
    cursor = from;
  }

  void run() throws InterruptedException {
    while (true) {
      Request request =
          cli.api("object-changes", type).query("from", cursor).silenceLimit(SILENCE_MILLIS);
      try (BufferedReader lines =
          new BufferedReader(new InputStreamReader(request.open(), UTF_8))) {
        if (everConnected) {
          cli.note("Connected again.");
        }
        everConnected = true;
        connected = true;
        stale = Staleness.isStale(request);
        Staleness.warn(cli, type, request);
        print(lines);
        noteLoss();
      } catch (IOException e) {
        noteLoss();
      } catch (CommandFailure e) {
        if (!everConnected || !e.code().equals(Request.UNAVAILABLE)) {
          throw e;
        }
      }
      Thread.sleep(ThreadLocalRandom.current().nextLong(PAUSE_MILLIS / 2, PAUSE_MILLIS));
    }
  }

  /** An event counts once its empty line has come, so one that is cut off is sent again. */
  private void print(BufferedReader lines) throws IOException {
    String id = cursor;
    String data = null;
    boolean error = false;
    for (String line = lines.readLine(); line != null; line = lines.readLine()) {
      if (line.startsWith("id: ")) {
        id = line.substring("id: ".length());
      } else if (line.startsWith("data: ")) {
        data = line.substring("data: ".length());
      } else if (line.equals("event: error")) {
        error = true;
      } else if (line.startsWith(":")) {
        heartbeat(line);
      } else if (line.isEmpty()) {
        if (data != null && error) {
          throw new CommandFailure(
              (ObjectNode) JsonTrees.read(new ByteArrayInputStream(data.getBytes(UTF_8))));
        } else if (data != null) {
          cli.println(data);
        }
        cursor = id;
        data = null;
      }
    }
  }

  /** Says when the type goes stale, and when that is over. */
  private void heartbeat(String comment) {
    boolean was = stale;
    stale = comment.startsWith(STALE);
    if (stale && !was) {
      Staleness.warn(cli, type, comment.substring(STALE.length()).strip());
    } else if (was && !stale) {
      cli.warn("These objects are up to date again.");
    }
  }

  private void noteLoss() {
    if (connected) {
      connected = false;
      cli.note("The connection to the server was lost. Trying again; no change will be missed.");
    }
  }
}
