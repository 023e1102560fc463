package dev.culvert.relay.port;

import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.Liveness;
import java.net.InetSocketAddress;
import java.time.Duration;

/**
 * How a relay runs.
 *
 * @param address what sites dial
 * @param tunnelsPerAgent the most that one agent has open at once
 * @param answerTimeout how long an agent has to acknowledge a dial before a standby is asked
 * @param strangerTimeout how long a connection may last without showing a right to be here
 */
public record RelaySettings(
    InetSocketAddress listen,
    HostPort address,
    int tunnelsPerAgent,
    Liveness liveness,
    Duration answerTimeout,
    Duration strangerTimeout) {

  public RelaySettings(InetSocketAddress listen, HostPort address, int tunnelsPerAgent) {
    this(
        listen,
        address,
        tunnelsPerAgent,
        Liveness.DEFAULT,
        Duration.ofSeconds(4),
        Duration.ofSeconds(20));
  }
}
