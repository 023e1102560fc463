package dev.culvert.serve;

import dev.culvert.server.console.Menu;
import dev.culvert.server.console.builds.BuildTargetOverview;
import dev.culvert.store.builds.BuildKind;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.access.Role;
import dev.culvert.server.console.builds.BuildPages;
import dev.culvert.datasets.sql.SqlProcesses;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.InternalTls;
import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.wire.FailoverChannel;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.serve.metrics.PlatformMetrics;
import dev.culvert.server.access.AccessRoutes;
import dev.culvert.server.agents.CertificateAuthority;
import dev.culvert.server.api.HttpServer;
import dev.culvert.server.api.Probes;
import dev.culvert.server.automations.effects.SigningSecrets;
import dev.culvert.server.builds.BuildRoutes;
import dev.culvert.server.health.HealthCatalog;
import dev.culvert.server.nodes.KeyRoutes;
import dev.culvert.server.streams.StreamCatalog;
import dev.culvert.server.transforms.TransformCatalog;
import dev.culvert.store.builds.Builds;
import dev.culvert.store.builds.Claims;
import dev.culvert.store.database.Database;
import dev.culvert.store.keys.HeldKey;
import dev.culvert.store.keys.PinnedKey;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.tasks.TaskScheduler;
import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ClientInterceptor;
import io.grpc.ClientInterceptors;
import io.grpc.MethodDescriptor;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Wires the server's side of the queue of builds. */
final class BuildsWiring {
  private BuildsWiring() {}

  static void wire(NodeContext context) {
    Database database = context.database();
    Limits limits = context.limits();
    new BuildRoutes(database).addTo(context.api());
new BuildPages(database).addTo(context.pages());
context.menu().add(Menu.Group.SHAPE, 30, "builds", Role.DEVELOPER);
    context.every(
        Duration.ofSeconds(2),
        "end-hopeless-builds",
        () -> database.useTransaction(handle -> Claims.endHopeless(handle, limits)));
    Duration history = Duration.ofDays(limits.get(Limit.BUILD_DAYS));
    context.every(
        Duration.ofHours(1),
        "expire-builds",
        () -> database.execute(handle -> Builds.expire(handle, history)));
}
}
