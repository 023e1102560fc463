package dev.culvert.relay;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.culvert.proto.v1.WireSourceCheck;
import dev.culvert.relay.port.RelaySettings;
import dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.testing.DatabaseServer;
import dev.culvert.testing.Scratch;
import dev.culvert.worker.sources.dialect.SourceConfig;
import dev.culvert.worker.sources.session.SourceSession;
import dev.culvert.worker.sources.sockets.SourceDialer;
import dev.culvert.worker.sources.suite.Calls;
import dev.culvert.worker.sources.suite.SourceFixture;
import dev.culvert.worker.sources.suite.SourceSuite;
import dev.culvert.worker.tunnel.TunnelRoute;
import java.net.Socket;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** The checks that every source passes, with each byte through a real relay and agent. */
abstract class SourceBehindAgentSuite extends SourceSuite {
  private static final String AGENT = "site-box";

  private final Rig rig = new Rig();
  private final Site site = rig.online(AGENT);

  abstract SourceFixture createDatabase();

  @Override
  protected SourceFixture createFixture() {
    return createDatabase()
        .routedBy(
            port -> {
              site.allowList().allow(Rig.local(port));
              return dialer(rig, AGENT, port);
            });
  }

  @AfterAll
  void stop() throws Exception {
    rig.close();
  }

  @Test
  void cancelGetsThroughAnAgentAtItsTunnelLimit() throws Exception {
    int port = erp().server.port();
    try (Rig narrow =
        new Rig(
            usual -> new RelaySettings(usual.listen(), Rig.local(usual.listen().getPort()), 1))) {
      narrow.online(AGENT, port);
      SourceDialer dialer = dialer(narrow, AGENT, port);
      try (SourceSession session = SourceFixture.open(source(dialer), SourceFixture.options())) {
        var end = start(session, "at_the_limit");
        assertThat(SourceFixture.failure(dialer::dial).code()).isEqualTo(ErrorCode.LIMIT_EXCEEDED);

        session.cancel();

        assertThat(end.join().code()).isEqualTo(ErrorCode.CANCELLED);
        awaitEnd("at_the_limit");
      }
    }
  }

  @Test
  void aTestTellsAnAbsentAgentFromAnUnlistedPort() {
    rig.register("absent");
    SourceConfig absent = source(dialer(rig, "absent", erp().server.port()));
    SourceConfig unlisted = source(dialer(rig, AGENT, Scratch.freePort()));

    assertThat(new Calls(absent).test(true).getChecksList())
        .extracting(WireSourceCheck::getName, WireSourceCheck::getOk)
        .containsExactly(tuple("agent", false));
    assertThat(new Calls(unlisted).test(true).getChecksList())
        .extracting(WireSourceCheck::getName, WireSourceCheck::getOk)
        .containsExactly(tuple("agent", true), tuple("allow list", false));
  }

  private SourceConfig source(SourceDialer dialer) {
    return new SourceConfig(
        "erp",
        erp().url(),
        DatabaseServer.USER,
        DatabaseServer.PASSWORD,
        TlsChoice.OFF,
        null,
        dialer);
  }

  private static SourceDialer dialer(Rig rig, String agent, int port) {
    TunnelRoute route = rig.route(agent, Rig.local(port));
    return new SourceDialer() {
      @Override
      public Socket dial() {
        return rig.open(route);
      }

      @Override
      public Socket dialToCancel() {
        return rig.open(route.forCancel());
      }
    };
  }
}
