package dev.culvert.relay.port;

import static java.util.Objects.requireNonNull;

import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;

/** What a relay has carried and turned away. No figure names an ontology or an agent. */
public final class RelayCounters implements MeterBinder {
  /** Each is a value of the label {@code reason}. */
  public enum Refusal {
    /** A stranger was crowded out, or used up its time or its bytes. */
    STRANGER,
    /** A box or a publish key had too many connections. */
    CONNECTIONS,
    /** A box was revoked, unknown or of another protocol, or the server could not be asked. */
    BOX,
    GRANT,
    TUNNEL_LIMIT,
    /** No box of the agent was here, answered or reached the source. */
    DIAL,
    DOWNLOAD
  }

  private final LongAdder bytes = new LongAdder();
  private final LongAdder opened = new LongAdder();
  private final Map<Refusal, LongAdder> refusals = new EnumMap<>(Refusal.class);

  public RelayCounters() {
    for (Refusal reason : Refusal.values()) {
      refusals.put(reason, new LongAdder());
    }
  }

  public void carried(int count) {
    bytes.add(count);
  }

  public void opened() {
    opened.increment();
  }

  public void refused(Refusal reason) {
    requireNonNull(refusals.get(reason)).increment();
  }

  @Override
  public void bindTo(MeterRegistry meters) {
    FunctionCounter.builder("culvert.relay.bytes", bytes, LongAdder::sum)
        .description("Bytes that tunnels have carried, both ways and after compression")
        .register(meters);
    FunctionCounter.builder("culvert.relay.opened.tunnels", opened, LongAdder::sum)
        .description("Tunnels that were opened")
        .register(meters);
    refusals.forEach(
        (reason, count) ->
            FunctionCounter.builder("culvert.relay.refusals", count, LongAdder::sum)
                .description("Connections, tunnels and downloads that were turned away")
                .tag("reason", reason.name().toLowerCase(Locale.ROOT))
                .register(meters));
  }
}
