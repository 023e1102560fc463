package dev.culvert.relay;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.proto.trust.Peer;
import dev.culvert.proto.v1.BoxName;
import dev.culvert.proto.v1.RegistryGrpc;

/** The relay's calls to the server, none of which may wait for ever. */
final class RegistryCalls {
  private RegistryCalls() {}

  static RegistryGrpc.RegistryBlockingStub registry(io.grpc.Channel server) {
    return RegistryGrpc.newBlockingStub(server).withDeadlineAfter(20, SECONDS);
  }

  static BoxName name(Peer.Box box) {
    return BoxName.newBuilder().setBoxId(box.boxId()).build();
  }
}
