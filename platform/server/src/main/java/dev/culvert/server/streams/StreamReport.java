package dev.culvert.server.streams;

import dev.culvert.store.errors.Failure;
import dev.culvert.store.resources.Lineage;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.streams.DatasetBacklog;
import dev.culvert.store.streams.Stream;
import dev.culvert.store.streams.StreamActivity;
import dev.culvert.store.streams.Streams;
import java.time.Instant;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/**
 * A stream as users see it.
 *
 * @param rejectedKeys of how many keys the latest row was rejected
 * @param adapterFailure why its adapter's last run failed
 * @param datasetError why the last commit of its dataset failed
 */
public record StreamReport(
    String rid,
    String apiName,
    List<String> key,
    StreamActivity.Status status,
    @Nullable Instant lastHeartbeatAt,
    long rows,
    long events,
    long rejected,
    long rejectedKeys,
    StreamActivity.@Nullable AdapterFailure adapterFailure,
    @Nullable String dataset,
    @Nullable Failure datasetError) {

  static StreamReport of(Handle handle, Stream stream) {
    StreamActivity activity = Streams.activity(handle, stream.rid());
    return new StreamReport(
        stream.rid(),
        stream.apiName(),
        stream.key(),
        activity.status(),
        activity.lastHeartbeatAt(),
        activity.rows(),
        activity.events(),
        activity.rejected(),
        activity.rejectedKeys(),
        activity.adapterFailure(),
        Lineage.output(handle, stream.rid()).map(Resource::apiName).orElse(null),
        DatasetBacklog.failure(handle, stream).orElse(null));
  }
}
