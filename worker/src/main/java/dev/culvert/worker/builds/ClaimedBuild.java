package dev.culvert.worker.builds;

import dev.culvert.store.builds.Build;
import dev.culvert.store.builds.BuildQueue;
import dev.culvert.store.builds.BuildResult;
import dev.culvert.store.builds.Lease;
import dev.culvert.store.builds.Progress;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.errors.Faults;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.Resources;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A build that this worker holds: its attempts, its heartbeat and its end. */
final class ClaimedBuild {
  private static final Logger LOG = LoggerFactory.getLogger(ClaimedBuild.class);

  /** Never recorded: the build goes on under another worker. */
  private static final Failure HANDED_OVER =
      new Failure(ErrorCode.UNAVAILABLE, "this worker gave the build up", "Another one takes it.");

  private static final Failure DELETED =
      new Failure(ErrorCode.CANCELLED, "the build's target was deleted", "Define it again.");

  private record TimeLimit(Duration limit, Failure failure) {}

  private final Database database;
  private final Lease lease;
  private final StopSignal stop;
  private final PhaseClock phases = new PhaseClock();
  private final long startedNanos = System.nanoTime();
  private volatile LongSupplier rows = () -> 0;
  private volatile LongSupplier bytes = () -> 0;
  private volatile @Nullable TimeLimit timeLimit;
  private int reads;
  private BuildResult result = BuildResult.NONE;

  ClaimedBuild(Database database, Lease lease, Executor executor) {
    this.database = database;
    this.lease = lease;
    stop = new StopSignal(executor);
  }

  BuildEnd run(BuildRunner runner, RetryRule rule) throws InterruptedException {
    Build build = lease.build();
    LOG.info("{} {} began", build.kind(), build.target());
    Optional<Failure> failure = attemptUntilSettled(runner, rule);
    if (failure.isEmpty()) {
      LOG.info("{} {} succeeded in {} ms", build.kind(), build.target(), age().toMillis());
      return new BuildEnd.Succeeded(result, age());
    } else if (failure.get().equals(HANDED_OVER)) {
      database.useTransaction(lease::release);
    } else if (database.inTransaction(handle -> lease.fail(handle, failure.get(), progress()))) {
      // The message stays out of the log, since a source's error can quote its data.
      LOG.info("{} {} ended with {}", build.kind(), build.target(), failure.get().code());
      return new BuildEnd.Failed(failure.get().code(), age());
    }
    LOG.warn("{} {} is no longer this worker's", build.kind(), build.target());
    return new BuildEnd.LetGo();
  }

  private Optional<Failure> attemptUntilSettled(BuildRunner runner, RetryRule rule)
      throws InterruptedException {
    Duration firstFailure = null;
    int failures = 0;
    while (true) {
      CulvertException problem;
      try {
        stop.check();
        runner.run(new BuildRun(this, target()));
        return Optional.empty();
      } catch (DefinitionChanged e) {
        reads = 0;
        continue;
      } catch (Exception | Error e) {
        problem = Faults.explain(e);
      }
      if (stop.reason() != null) {
        return Optional.ofNullable(stop.reason());
      }
      if (problem.code() == ErrorCode.INTERNAL || problem.code() == ErrorCode.UNAVAILABLE) {
        LOG.error("a build of {} met a fault", lease.build().target(), problem);
      }
      firstFailure = firstFailure == null ? age() : firstFailure;
      Optional<Duration> pause = rule.pause(++failures, reads, age().minus(firstFailure));
      if (!problem.isRetryable() || pause.isEmpty()) {
        return Optional.of(problem.failure());
      }
      phases.enter("retry");
      stop.sleep(pause.get());
      if (database.query(handle -> lease.renew(handle, progress())) == Lease.State.LOST) {
        // Perhaps to this very attempt, by a commit whose reply never came.
        return Optional.of(HANDED_OVER);
      }
    }
  }

  private Resource target() {
    return database
        .query(handle -> Resources.byRid(handle, lease.build().targetRid()))
        .orElseThrow(() -> new CulvertException(DELETED, false, null));
  }

  /** Renews the lease, records the progress, and stops the build if it should not go on. */
  void beat() {
    TimeLimit limit = timeLimit;
    if (limit != null && age().compareTo(limit.limit()) > 0) {
      stop.raise(limit.failure());
    }
    switch (database.query(handle -> lease.renew(handle, progress()))) {
      case HELD -> {}
      case CANCEL_REQUESTED -> stop.raise(BuildQueue.CANCELLED);
      case LOST -> handOver();
    }
  }

  void handOver() {
    stop.raise(HANDED_OVER);
  }

  Progress progress() {
    return new Progress(rows.getAsLong(), bytes.getAsLong(), phases.phases());
  }

  void track(LongSupplier rowCount, LongSupplier byteCount) {
    rows = rowCount;
    bytes = byteCount;
  }

  void limitTime(Duration limit, Failure failure) {
    timeLimit = new TimeLimit(limit, failure);
  }

  Duration timeLeft() {
    return Objects.requireNonNull(timeLimit).limit().minus(age());
  }

  boolean hasRead() {
    return reads > 0;
  }

  void noteResult(BuildResult committing) {
    result = committing;
  }

  void countRead() {
    reads++;
  }

  Database database() {
    return database;
  }

  Lease lease() {
    return lease;
  }

  StopSignal stop() {
    return stop;
  }

  PhaseClock phases() {
    return phases;
  }

  private Duration age() {
    return Duration.ofNanos(System.nanoTime() - startedNanos);
  }
}
