package dev.culvert.server.freshness;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import dev.culvert.objects.types.ObjectTypeDefinition;
import dev.culvert.store.builds.Progress;
import dev.culvert.store.builds.Refreshes;
import dev.culvert.store.connectivity.Connections;
import dev.culvert.store.database.Rows;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Json;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.streams.StreamActivity;
import dev.culvert.store.transforms.Basis;
import dev.culvert.store.transforms.Incremental;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Reads a type's {@link Chain} in one statement, so that all of it is of one moment. */
final class ChainReader {
  private static final long DEFAULT_MAX_AGE_SECONDS = 300;

  /** A row for each stream and for each step, repeated for each dataset that the step reads. */
  private static final String CHAIN =
      """
      SELECT r.rid, r.kind, r.api_name, r.updated_at, statement_timestamp() AS now,
             CASE r.kind WHEN 'OBJECT_TYPE' THEN r.definition END AS definition,
             good.started_at, good.ended_at,
             bad.count, bad.rid AS bad_rid, bad.ended_at AS bad_at, bad.error, bad.missed,
             (SELECT basis FROM transform WHERE rid = r.rid),
             (SELECT rid FROM build WHERE target_rid = r.rid AND status = 'QUEUED') AS queued,
             (SELECT coalesce(progress, '') FROM build WHERE target_rid = r.rid AND status = 'RUNNING') AS running,
             input.*, feed.*
      FROM resource r
      LEFT JOIN LATERAL (
        SELECT seq, started_at, ended_at FROM build WHERE target_rid = r.rid AND status = 'SUCCEEDED'
        ORDER BY seq DESC LIMIT 1) good ON true
      LEFT JOIN LATERAL (
        SELECT rid, ended_at, error, count(*) OVER (),
               bool_or((SELECT count(*) > 0 FROM build
                        WHERE chain_id = ANY (recent.refreshes) AND kind = 'IMPORT'
                          AND status = 'SUCCEEDED' AND target_rid <> r.rid)) OVER () AS missed
        FROM (
          SELECT * FROM build
          WHERE target_rid = r.rid AND seq > coalesce(good.seq, 0) AND status IN ('FAILED', 'CANCELLED')
            AND ended_at > coalesce(good.ended_at, '-infinity')
          ORDER BY seq DESC LIMIT 8) recent
        ORDER BY seq DESC LIMIT 1) bad ON true
      LEFT JOIN LATERAL (
        SELECT d.rid AS dataset_rid, d.api_name AS dataset, l.relation = 'TRIGGERS' AS triggers,
               (SELECT upstream_rid FROM resource_link WHERE downstream_rid = d.rid AND relation = 'PRODUCES') AS producer,
               (SELECT sequence FROM dataset WHERE rid = d.rid),
               (SELECT last_change FROM dataset WHERE rid = d.rid),
               (SELECT read_sequence FROM dataset_pin WHERE dataset_rid = d.rid AND consumer_rid = r.rid)
        FROM resource_link l JOIN resource d ON d.rid = l.upstream_rid AND d.kind = 'DATASET'
        WHERE l.downstream_rid = r.rid OFFSET 0) input ON true
      LEFT JOIN LATERAL (
        SELECT last_heartbeat_at, version, adapter_failure,
               rejected_keys > 0 OR EXISTS (
                 SELECT FROM object_rejection WHERE source_rid = s.rid
                   AND type_id = (SELECT id FROM object_type WHERE rid = ?)) AS rejected,
               (SELECT min(version) FROM stream_dataset_batch WHERE stream_id = s.id) AS uncommitted,
               (SELECT error FROM stream_dataset WHERE stream_id = s.id) AS dataset_error
        FROM stream s WHERE s.rid = r.rid OFFSET 0) feed ON true
      WHERE r.kind IN ('IMPORT', 'TRANSFORM', 'OBJECT_TYPE', 'STREAM')
        AND r.rid = ANY (ARRAY(
          WITH RECURSIVE above (rid) AS (
            SELECT CAST(? AS text)
            UNION
            SELECT unnest(ARRAY(SELECT upstream_rid FROM resource_link WHERE downstream_rid = above.rid))
            FROM above)
          SELECT rid FROM above))
      """;

  /** All that is needed of a type's definition. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  record Definition(ObjectTypeDefinition.@Nullable Freshness freshness) {}

  private final Map<String, Step> steps = new HashMap<>();
  private final List<Feed> feeds = new ArrayList<>();
  private final Map<String, Basis> bases = new HashMap<>();
  private Instant now = Instant.EPOCH;
  private long maxAgeSeconds = DEFAULT_MAX_AGE_SECONDS;

  private ChainReader() {}

  /**
   * A deleted type has no steps.
   *
   * @param maxAge how old imports may be, if not as the type says
   */
  static Chain read(Handle handle, String typeRid, @Nullable Duration maxAge) {
    ChainReader reader =
        handle
            .select(CHAIN, typeRid, typeRid)
            .reduceResultSet(new ChainReader(), (self, row, context) -> self.add(handle, row));
    return reader.chain(
        handle, requireNonNullElse(maxAge, Duration.ofSeconds(reader.maxAgeSeconds)));
  }

  private Chain chain(Handle handle, Duration maxAge) {
    List<Step> ordered = inOrder();
    Map<String, Failure> obstacles = new HashMap<>();
    Set<String> producers = new HashSet<>();
    for (Step step : ordered) {
      step.inputs().stream()
          .map(Step.Input::producerRid)
          .filter(Objects::nonNull)
          .forEach(producers::add);
      if (step.kind() == ResourceKind.IMPORT && step.lags(now, maxAge)) {
        Lineage.inputs(handle, step.rid()).stream()
            .flatMap(
                connection ->
                    Connections.load(handle, connection).obstacleToAutomaticUse().stream())
            .forEach(obstacle -> obstacles.put(step.rid(), obstacle));
      }
    }
    List<Feed> onTheWay =
        feeds.stream()
            .map(
                feed ->
                    producers.contains(feed.rid())
                        ? feed
                        : new Feed(
                            feed.rid(), feed.apiName(), feed.trouble(), feed.version(), null, null))
            .toList();
    return new Chain(now, maxAge, ordered, onTheWay, obstacles);
  }

  /** By the longest way from a source, which puts every import before every transform. */
  private List<Step> inOrder() {
    Map<String, Integer> depths = new HashMap<>();
    return steps.values().stream()
        .sorted(Comparator.<Step>comparingInt(step -> depth(step, depths)).thenComparing(Step::rid))
        .toList();
  }

  private int depth(Step step, Map<String, Integer> known) {
    Integer depth = known.get(step.rid());
    if (depth == null) {
      depth = step.kind() == ResourceKind.IMPORT ? 0 : 1;
      for (Step.Input input : step.inputs()) {
        Step producer = steps.get(input.producerRid());
        depth = Math.max(depth, producer == null ? 0 : depth(producer, known) + 1);
      }
      known.put(step.rid(), depth);
    }
    return depth;
  }

  private ChainReader add(Handle handle, ResultSet row) throws SQLException {
    now = Rows.instant(row, "now");
    ResourceKind kind = ResourceKind.valueOf(row.getString("kind"));
    if (kind == ResourceKind.STREAM) {
      feeds.add(feed(row));
      return this;
    }
    Step step = steps.get(row.getString("rid"));
    if (step == null) {
      Basis basis = Rows.jsonOrNull(row, "basis", Basis.class);
      step = step(row, kind, activity(handle, row, kind), basis != null && basis.ages());
      bases.put(step.rid(), basis);
      steps.put(step.rid(), step);
      Definition type = Rows.jsonOrNull(row, "definition", Definition.class);
      if (type != null && type.freshness() != null) {
        maxAgeSeconds = type.freshness().maxAgeSeconds();
      }
    }
    if (row.getString("dataset") != null) {
      step.inputs().addAll(inputs(row, bases.get(step.rid())));
    }
    return this;
  }

  /** A transform may read one dataset both for its changes and as a snapshot. */
  private static List<Step.Input> inputs(ResultSet row, @Nullable Basis basis) throws SQLException {
    String dataset = row.getString("dataset");
    String datasetRid = row.getString("dataset_rid");
    String producer = row.getString("producer");
    boolean empty = row.getLong("sequence") == 0;
    long lastChange = row.getLong("last_change");
    List<Step.Input> inputs = new ArrayList<>();
    if (row.getBoolean("triggers")) {
      boolean changed = row.getLong("read_sequence") < lastChange;
      inputs.add(new Step.Input(dataset, producer, Step.OnChange.TRIGGERS, empty, changed));
    }
    boolean outdated =
        basis != null
            && !basis
                .changedSnapshots((rid, read) -> rid.equals(datasetRid) && read < lastChange)
                .isEmpty();
    if (outdated || inputs.isEmpty()) {
      inputs.add(new Step.Input(dataset, producer, onSnapshotChange(basis), empty, outdated));
    }
    return inputs;
  }

  private static Step.OnChange onSnapshotChange(@Nullable Basis basis) {
    Incremental incremental = basis == null ? null : basis.definition().incremental();
    if (incremental == null || incremental.output() == Incremental.Output.APPEND) {
      return Step.OnChange.NOTHING;
    }
    return incremental.requireIncremental()
        ? Step.OnChange.NEEDS_FULL_BUILD
        : Step.OnChange.RECOMPUTES;
  }

  private Feed feed(ResultSet row) throws SQLException {
    Failure error = Rows.jsonOrNull(row, "dataset_error", Failure.class);
    String adapterFailure = row.getString("adapter_failure");
    StreamActivity.Status status =
        StreamActivity.Status.of(
            Rows.instantOrNull(row, "last_heartbeat_at"), adapterFailure != null, now);
    return new Feed(
        row.getString("rid"),
        row.getString("api_name"),
        Troubles.ofStream(
            row.getString("api_name"), status, adapterFailure, row.getBoolean("rejected")),
        row.getLong("version"),
        row.getObject("uncommitted", Long.class),
        error == null ? null : error.code());
  }

  private static Step step(
      ResultSet row, ResourceKind kind, Step.Activity activity, boolean readsClock)
      throws SQLException {
    Instant succeeded = Rows.instantOrNull(row, "ended_at");
    Failure failure = Rows.jsonOrNull(row, "error", Failure.class);
    return new Step(
        row.getString("rid"),
        kind,
        row.getString("api_name"),
        Rows.instant(row, "updated_at"),
        new ArrayList<>(),
        succeeded == null ? null : new Step.Success(Rows.instant(row, "started_at"), succeeded),
        failure == null
            ? null
            : new Step.Setback(
                row.getInt("count"),
                row.getString("bad_rid"),
                Rows.instant(row, "bad_at"),
                failure,
                row.getBoolean("missed")),
        activity,
        readsClock);
  }

  private static Step.Activity activity(Handle handle, ResultSet row, ResourceKind kind)
      throws SQLException {
    String queued = row.getString("queued");
    String progress = row.getString("running");
    if (progress == null) {
      if (queued == null) {
        return Step.Activity.IDLE;
      }
      return kind == ResourceKind.IMPORT || Refreshes.awaitedBy(handle, queued).isEmpty()
          ? Step.Activity.BUILDING
          : Step.Activity.WAITING;
    }
    boolean retrying =
        !progress.isEmpty()
            && Json.read(progress, Progress.class).phases().stream()
                .anyMatch(phase -> phase.name().equals("retry"));
    return retrying ? Step.Activity.RETRYING : Step.Activity.BUILDING;
  }
}
