package dev.culvert.relay.registry;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.v1.BoxName;
import dev.culvert.proto.v1.RegistryGrpc;

/** The relay's calls to the server, none of which may wait for ever. */
public final class RegistryCalls {
  private RegistryCalls() {}

  public static RegistryGrpc.RegistryBlockingStub registry(io.grpc.Channel server) {
    return RegistryGrpc.newBlockingStub(server).withDeadlineAfter(20, SECONDS);
  }

  public static BoxName name(Peer.Box box) {
    return BoxName.newBuilder().setBoxId(box.boxId()).build();
  }
}
