package dev.culvert.datasets.sql;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.datasets.engine.SpillSpace;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * The child processes in which users' SQL runs. Each has an empty environment and no secret, serves
 * one session at a time, and can be killed without harm to another. The first session starts one,
 * and from then on one is kept warm. Thread-safe.
 */
public final class SqlProcesses implements AutoCloseable {
  /** How many requests of users, as opposed to builds, run SQL at once. */
  private static final int REQUESTS = 4;

  /** Each that waits holds a thread of the API, which must keep some for all other calls. */
  private static final int WAITING = 100;

  private final SpillSpace scratch;
  private final Limits limits;
  private final Deque<SqlProcess> idle = new ArrayDeque<>();
  private final Semaphore turns = new Semaphore(REQUESTS, true);
  private final Semaphore room = new Semaphore(REQUESTS + WAITING);
  private final ScheduledThreadPoolExecutor timer =
      new ScheduledThreadPoolExecutor(
          1, new ThreadFactoryBuilder().setNameFormat("sql-timer").setDaemon(true).build());
  private boolean closed;

  /** What spills from memory goes under {@code scratch}. */
  public SqlProcesses(Path scratch, Limits limits) {
    this.scratch = new SpillSpace(scratch);
    this.limits = limits;
    timer.setRemoveOnCancelPolicy(true);
    Future<?> unused = timer.scheduleWithFixedDelay(this::dropSpare, 1, 1, TimeUnit.MINUTES);
  }

  /** A session for a build, which has its own turn and its own time limit. */
  public SqlSession open() {
    return new SqlSession(take(), limits, this::giveBack);
  }

  /** Does work that a user is waiting for. Its wait for a turn counts towards its time limit. */
  public <T> T forRequest(Function<SqlSession, T> work) {
    if (!room.tryAcquire()) {
      throw CulvertException.retryable(
          ErrorCode.UNAVAILABLE,
          WAITING + " queries are already waiting for their turn on this server",
          "Try again shortly, or send fewer at once.",
          null);
    }
    try {
      return inTurn(work);
    } finally {
      room.release();
    }
  }

  private <T> T inTurn(Function<SqlSession, T> work) {
    long allowed = TimeUnit.SECONDS.toNanos(limits.get(Limit.SQL_SECONDS));
    long start = System.nanoTime();
    if (!Uninterruptibles.tryAcquireUninterruptibly(turns, allowed, TimeUnit.NANOSECONDS)) {
      throw limits.exceeded(Limit.SQL_SECONDS, "the query's wait behind others, in seconds,");
    }
    try (SqlSession session = open()) {
      Failure late = limits.exceeded(Limit.SQL_SECONDS, "the query's time in seconds").failure();
      Future<?> alarm =
          timer.schedule(
              () -> session.stop(late),
              allowed - (System.nanoTime() - start),
              TimeUnit.NANOSECONDS);
      try {
        return work.apply(session);
      } finally {
        alarm.cancel(false);
      }
    } finally {
      turns.release();
    }
  }

  /** Ends the idle processes. One that is in use ends with its session. */
  @Override
  public synchronized void close() {
    closed = true;
    timer.shutdownNow();
    idle.forEach(SqlProcess::close);
    idle.clear();
  }

  private synchronized SqlProcess take() {
    for (SqlProcess process = idle.poll(); process != null; process = idle.poll()) {
      if (process.isAlive()) {
        return process;
      }
      process.close();
    }
    try {
      return new SqlProcess(scratch, limits);
    } catch (IOException e) {
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "cannot start the process that runs SQL: " + e.getMessage(),
          "Check that the machine has free memory, and the data directory free space.",
          e);
    }
  }

  private synchronized void giveBack(SqlProcess process) {
    if (closed) {
      process.close();
    } else {
      idle.push(process);
    }
  }

  private synchronized void dropSpare() {
    if (idle.size() > 1) {
      idle.removeLast().close();
    }
  }
}
