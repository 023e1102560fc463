package dev.culvert.server.streams;

import com.google.common.collect.Sets;
import dev.culvert.proto.publishing.KeyId;
import dev.culvert.proto.publishing.Row;
import dev.culvert.proto.v1.RefusedRow;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.streams.RowChange;
import dev.culvert.store.streams.StreamRows.Hashed;
import dev.culvert.store.streams.StreamRows.Stored;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Works out what the changes of one batch, taken in order, do to a stream. It stores nothing. */
final class BatchOutcome {
  private final Limits limits;
  private final Map<UUID, Long> hashes = new HashMap<>();
  private final Map<UUID, String> places = new HashMap<>();
  private final Map<UUID, RowChange> lastValues = new HashMap<>();
  private final List<RowChange> events = new ArrayList<>();
  private final Map<UUID, Stored> put = new LinkedHashMap<>();
  private final Set<UUID> deleted = new LinkedHashSet<>();
  private final Set<UUID> refused = new LinkedHashSet<>();
  private final Set<UUID> rejectedBefore;
  private final Set<UUID> rejectedKeys;
  private final long otherRejectedKeys;
  private @Nullable Limit exceeded;
  private long rows;
  private int earlierEvents;
  private int rejected;
  private int largestRow;

  /**
   * Starts from the stream as it is.
   *
   * @param held what it has for the keys of the batch
   * @param rejectedBefore those keys of the batch whose latest row was rejected
   */
  BatchOutcome(
      Limits limits,
      SpoolPositions.Standing standing,
      List<Hashed> held,
      List<UUID> rejectedBefore) {
    this.limits = limits;
    this.rows = standing.rows();
    this.rejectedBefore = new HashSet<>(rejectedBefore);
    this.rejectedKeys = new HashSet<>(rejectedBefore);
    this.otherRejectedKeys = standing.rejectedKeys() - rejectedBefore.size();
    for (Hashed each : held) {
      hashes.put(each.id(), each.hash());
      places.put(each.id(), each.place());
    }
  }

  /**
   * Starts a part of the batch, once what came before it is stored.
   *
   * @param toDelete the stream's rows for the keys that the part deletes
   */
  void startPart(List<Stored> toDelete) {
    earlierEvents += events.size();
    events.clear();
    put.keySet().forEach(places::remove);
    deleted.forEach(places::remove);
    put.clear();
    deleted.clear();
    lastValues.clear();
    toDelete.forEach(each -> lastValues.put(each.id(), each.row()));
  }

  void apply(ParsedChange change) {
    refused.remove(change.id());
    rejectedKeys.remove(change.id());
    Row row = change.row();
    if (change.setAside()) {
      noteRejected(change.id());
    } else if (row == null) {
      delete(change.id());
    } else {
      put(change.id(), row);
    }
  }

  void countRejected(int count) {
    rejected += count;
  }

  private void put(UUID id, Row row) {
    Long before = hashes.get(id);
    if (row.json().length > limits.get(Limit.STREAM_ROW_BYTES)) {
      reject(Limit.STREAM_ROW_BYTES, id);
    } else if (before == null && rows >= limits.get(Limit.STREAM_KEYS)) {
      reject(Limit.STREAM_KEYS, id);
    } else if (before == null || before != row.hash()) {
      RowChange event = new RowChange(row.key(), row.json(), false);
      events.add(event);
      hashes.put(id, row.hash());
      lastValues.put(id, event);
      put.put(id, new Stored(id, row.hash(), event));
      deleted.remove(id);
      rows += before == null ? 1 : 0;
      largestRow = Math.max(largestRow, row.json().length + row.key().length());
    }
  }

  private void delete(UUID id) {
    RowChange last = lastValues.remove(id);
    if (last != null) {
      events.add(new RowChange(last.key(), last.json(), true));
      hashes.remove(id);
      put.remove(id);
      deleted.add(id);
      rows--;
    }
  }

  private void reject(Limit limit, UUID id) {
    exceeded = limit;
    refused.add(id);
    noteRejected(id);
  }

  /** Keys without a row are remembered only up to a limit, or a publisher could fill the disk. */
  private void noteRejected(UUID id) {
    rejected++;
    if (hashes.containsKey(id)
        || otherRejectedKeys + rejectedKeys.size() < limits.get(Limit.STREAM_KEYS)) {
      rejectedKeys.add(id);
    }
  }

  Set<UUID> newlyRejected() {
    return Sets.difference(rejectedKeys, rejectedBefore);
  }

  Set<UUID> noLongerRejected() {
    return Sets.difference(rejectedBefore, rejectedKeys);
  }

  int eventCount() {
    return earlierEvents + events.size();
  }

  /** The part's changes that changed something, in order. */
  List<RowChange> events() {
    return List.copyOf(events);
  }

  /** The last value of each key that is left with a new one. */
  List<Stored> put() {
    return List.copyOf(put.values());
  }

  /** Where the rows lie that no earlier part has written. */
  Map<UUID, String> places() {
    return places;
  }

  Set<UUID> deleted() {
    return deleted;
  }

  /** The keys whose last row in the batch was not taken. */
  List<RefusedRow> refused() {
    List<RefusedRow> all = new ArrayList<>();
    for (UUID id : refused) {
      RefusedRow.Builder row = RefusedRow.newBuilder().setKey(KeyId.of(id).toBytes());
      if (rejectedKeys.contains(id)) {
        row.setKeptHash(Row.REJECTED_HASH);
      }
      all.add(row.build());
    }
    return all;
  }

  /** The size of the largest row taken, with its key. */
  int largestRow() {
    return largestRow;
  }

  Optional<Limit> exceeded() {
    return Optional.ofNullable(exceeded);
  }

  long rows() {
    return rows;
  }

  int rejected() {
    return rejected;
  }
}
