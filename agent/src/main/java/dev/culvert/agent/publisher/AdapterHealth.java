package dev.culvert.agent.publisher;

import dev.culvert.proto.v1.AdapterReport;
import dev.culvert.proto.v1.AdapterReport.Outcome;

/** How the adapter's last run went, for the platform to be told. */
final class AdapterHealth {
  static final AdapterReport SUCCEEDED = report(Outcome.SUCCEEDED);

  private final Spool spool;
  private final Signal signal;
  private volatile Status status = new Status(AdapterReport.getDefaultInstance(), 0);

  /** {@code since} is where the spool ended when the report came to be so. */
  private record Status(AdapterReport report, long since) {}

  AdapterHealth(Spool spool, Signal signal) {
    this.spool = spool;
    this.signal = signal;
  }

  static AdapterReport report(Outcome outcome) {
    return AdapterReport.newBuilder().setOutcome(outcome).build();
  }

  synchronized void set(AdapterReport report) {
    if (!report.equals(status.report())) {
      status = new Status(report, spool.written());
      signal.raise();
    }
  }

  /** What to say with the spool sent up to there. A success is told only after its rows. */
  AdapterReport reportAt(long offset) {
    Status now = status;
    return now.report().equals(SUCCEEDED) && offset < now.since()
        ? AdapterReport.getDefaultInstance()
        : now.report();
  }
}
