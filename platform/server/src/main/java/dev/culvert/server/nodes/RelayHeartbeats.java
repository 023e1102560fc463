package dev.culvert.server.nodes;

import dev.culvert.proto.v1.AttendReply;
import dev.culvert.proto.v1.AttendRequest;
import dev.culvert.proto.v1.AttendanceGrpc;
import dev.culvert.server.agents.CallingRelay;
import dev.culvert.store.database.Database;
import dev.culvert.store.nodes.Nodes;
import io.grpc.stub.StreamObserver;

/** Notes that a relay runs, and tells it of every server. */
public final class RelayHeartbeats extends AttendanceGrpc.AttendanceImplBase {
  private final Database database;

  public RelayHeartbeats(Database database) {
    this.database = database;
  }

  @Override
  public void attend(AttendRequest request, StreamObserver<AttendReply> reply) {
    String relay = CallingRelay.name();
    InternalReplies.send(
        reply,
        () ->
            database.query(
                handle -> {
                  RelayHosts.seen(handle, relay, request.getVersion(), !request.getLeaving());
                  return AttendReply.newBuilder()
                      .addAllServers(Nodes.addresses(handle, "server", false))
                      .build();
                }));
  }
}
