package dev.culvert.serve;

import com.google.common.base.Throwables;
import com.google.common.primitives.Ints;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.relay.Relay;
import dev.culvert.relay.port.RelaySettings;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.limits.Limit;
import io.grpc.Channel;
import io.micrometer.core.instrument.MeterRegistry;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Clock;

/** Opens the one port that sites dial. */
final class RelayPort {
  private RelayPort() {}

  static Relay open(
      ServeSettings settings, HostPort address, Channel server, MeterRegistry metrics) {
    HostPort listen = settings.relayListen();
    try {
      Relay relay =
          new Relay(
              new RelaySettings(
                  new InetSocketAddress(listen.host(), listen.port()),
                  address,
                  Ints.saturatedCast(settings.limits().get(Limit.AGENT_TUNNELS))),
              server,
              Clock.systemUTC());
      relay.bindTo(metrics);
      return relay;
    } catch (IOException e) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          "the relay cannot listen on " + listen + ": " + Throwables.getRootCause(e).getMessage(),
          "Stop what holds that port, or give another with --relay-listen.",
          e);
    }
  }
}
