package dev.culvert.server.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.objects.changes.Change;
import dev.culvert.objects.changes.ChangeCursor;
import dev.culvert.objects.changes.ChangeLog;
import dev.culvert.server.api.ErrorReplies;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Json;

/**
 * Some server-sent events, ready to write.
 *
 * @param next where the subscription goes on
 * @param more whether further changes are known to follow
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and shared between subscribers.
record Events(byte[] bytes, ChangeCursor next, boolean more) {
  static Events of(ChangeLog.Page page, boolean more) {
    StringBuilder text = new StringBuilder();
    for (Change change : page.changes()) {
      text.append("id: ").append(change.cursor());
      text.append("\ndata: ").append(Json.write(change)).append("\n\n");
    }
    return new Events(text.toString().getBytes(UTF_8), page.next(), more);
  }

  /** An id without data is no event, but lets a client resume before it has seen a change. */
  static byte[] opening(ChangeCursor start) {
    return ("retry: 1000\nid: " + start + "\n\n").getBytes(UTF_8);
  }

  /** A comment, which no client takes for a change. It says so while the type is stale. */
  static byte[] heartbeat(SyncStatus sync) {
    String cause = sync.error() == null ? "" : " " + sync.error().code();
    return (sync.stale() ? ": stale" + cause + "\n\n" : ":\n\n").getBytes(UTF_8);
  }

  static byte[] error(Failure failure) {
    return ("event: error\ndata: " + Json.write(new ErrorReplies.ErrorBody(failure)) + "\n\n")
        .getBytes(UTF_8);
  }
}
