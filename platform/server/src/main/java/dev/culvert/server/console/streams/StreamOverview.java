package dev.culvert.server.console.streams;

import dev.culvert.server.console.Ui;
import dev.culvert.server.console.overview.Node;
import dev.culvert.server.console.overview.OverviewBuilder;
import dev.culvert.server.console.overview.OverviewContributor;
import dev.culvert.server.console.overview.Problem;
import dev.culvert.server.console.parts.State;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.streams.StreamReport;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.streams.StreamActivity.AdapterFailure;

/** Puts streams on the overview. */
public final class StreamOverview implements OverviewContributor {
  private final StreamCatalog streams;

  public StreamOverview(StreamCatalog streams) {
    this.streams = streams;
  }

  @Override
  public void addTo(OverviewBuilder overview) {
    streams.list(overview.scope()).forEach(stream -> addStream(overview, overview.ui(), stream));
  }

  private static void addStream(OverviewBuilder overview, Ui ui, StreamReport stream) {
    String name = stream.apiName();
    State state = State.of(stream.status());
    overview.add(new Node(stream.rid(), ResourceKind.STREAM, name, state));
    if (state != State.LIVE) {
      AdapterFailure failure = state == State.FAILING ? stream.adapterFailure() : null;
      overview.report(
          stream.rid(),
          new Problem(
              ResourceKind.STREAM,
              name,
              state,
              ui.t("stream.is." + state),
              ui.t("stream.do." + state),
              failure == null ? stream.lastHeartbeatAt() : failure.since(),
              null));
    }
    if (stream.rejectedKeys() > 0) {
      overview.report(
          stream.rid(),
          new Problem(
              ResourceKind.STREAM,
              name,
              State.WARNING,
              ui.t("stream.rejectedKeys", stream.rejectedKeys()),
              ui.t("stream.do.rejectedKeys"),
              null,
              null));
    }
    if (stream.datasetError() != null) {
      overview.report(
          stream.rid(), Problem.failed(ResourceKind.STREAM, name, stream.datasetError()));
    }
  }
}
