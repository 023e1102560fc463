package dev.culvert.packaging.agents;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Installed;
import dev.culvert.packaging.limits.Tries;
import dev.culvert.relay.Listener;
import dev.culvert.relay.Rig;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.limits.Limit;
import dev.culvert.testing.Scratch;
import dev.culvert.worker.tunnel.TunnelRoute;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

class TunnelLimitTest {
  @Test
  @Tries(Limit.AGENT_TUNNELS)
  void theBuiltAgentCarries64TunnelsAtOnceInItsOwnHeap() throws Exception {
    byte[] table = Listener.noise(1 << 20);
    try (Rig rig = new Rig();
        Listener source =
            new Listener(
                socket -> {
                  socket.getInputStream().read();
                  socket.getOutputStream().write(table);
                })) {
      Path home = Scratch.folder("box");
      Installed.agent("enroll", "--home", home, "--allow", Rig.local(source.port()))
          .input(rig.register("box").encode())
          .run()
          .succeeded();
      rig.own(Installed.agent("run", "--home", home).start(home.resolve("log")));
      rig.awaitInstances("box", 1);
      TunnelRoute route = rig.route("box", Rig.local(source.port()));
      List<Socket> tunnels = new ArrayList<>();
      while (tunnels.size() < Limit.AGENT_TUNNELS.defaultValue()) {
        tunnels.add(rig.own(rig.open(route)));
      }

      for (int i = 0; i < 200; i++) {
        assertThat(rig.refusal(route))
            .hasMessageContaining(Limit.AGENT_TUNNELS.setting())
            .returns(ErrorCode.LIMIT_EXCEEDED, refusal -> refusal.code());
      }

      List<Future<byte[]>> reads = new ArrayList<>();
      for (Socket tunnel : tunnels) {
        tunnel.getOutputStream().write(1);
        reads.add(Listener.spawn(tunnel.getInputStream()::readAllBytes));
      }
      for (Future<byte[]> read : reads) {
        assertThat(read.get()).isEqualTo(table);
      }
      assertThat(source.connections()).isEqualTo(64);
    }
  }
}
