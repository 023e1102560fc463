package dev.culvert.datasets.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import dev.culvert.datasets.engine.SpillSpace;
import dev.culvert.datasets.sql.confined.ConfinedMain;
import dev.culvert.datasets.sql.protocol.SqlMessages;
import dev.culvert.datasets.sql.protocol.SqlMessages.Message;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.MDC;

/** A running confined process, with the directory that is the only place it writes to. */
final class SqlProcess implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SqlProcess.class);

  /** Its own guard's status, and what Java exits with when its heap is full. */
  private static final Set<Integer> OUT_OF_MEMORY = Set.of(ConfinedMain.OUT_OF_MEMORY, 3);

  /** What SIGKILL and SIGTERM show as. They come from outside, and say nothing of the SQL. */
  private static final Set<Integer> KILLED = Set.of(137, 143);

  private final Path directory;
  private final Process process;
  private final DataOutputStream requests;
  private final DataInputStream replies;
  private final Limits limits;

  /** The log's fields, such as the build, of whoever asked last. */
  private volatile @Nullable Map<String, String> askedFor;

  SqlProcess(SpillSpace scratch, Limits limits) throws IOException {
    this.limits = limits;
    directory = scratch.newDirectory();
    ProcessBuilder builder = new ProcessBuilder(command()).directory(directory.toFile());
    builder.environment().clear();
    builder.environment().putAll(Map.of("TZ", "UTC", "LC_ALL", "C.UTF-8", "MALLOC_ARENA_MAX", "4"));
    process = builder.start();
    requests = new DataOutputStream(process.getOutputStream());
    replies = new DataInputStream(process.getInputStream());
    Thread logging = new Thread(this::logItsErrors, "sql-process-log");
    logging.setDaemon(true);
    logging.start();
  }

  void send(Message request) throws IOException {
    askedFor = MDC.getCopyOfContextMap();
    SqlMessages.write(requests, request);
  }

  DataInputStream replies() {
    return replies;
  }

  Path directory() {
    return directory;
  }

  boolean isAlive() {
    return process.isAlive();
  }

  /** Safe from any thread. Whoever waits for a reply gets the end of the stream. */
  void kill() {
    process.toHandle().destroyForcibly();
  }

  /** Why the process stopped answering, when nobody killed it. */
  CulvertException explainLoss(IOException cause) {
    process.onExit().completeOnTimeout(process, 5, TimeUnit.SECONDS).join();
    if (!process.isAlive() && OUT_OF_MEMORY.contains(process.exitValue())) {
      return limits.exceeded(Limit.TRANSFORM_MEMORY_BYTES, ConfinedMain.UNSPILLED_MEMORY);
    }
    if (!process.isAlive() && KILLED.contains(process.exitValue())) {
      return CulvertException.retryable(
          ErrorCode.UNAVAILABLE,
          "the process that ran the SQL was killed",
          "Run it again. If it recurs, the machine may be short of memory: see the kernel's log.",
          cause);
    }
    return new CulvertException(
        ErrorCode.UNAVAILABLE,
        "the process that ran the SQL ended unexpectedly",
        "Run it again. If it recurs, see the log of culvert serve.",
        cause);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
    try {
      SpillSpace.delete(directory);
    } catch (IOException e) {
      LOG.warn("cannot delete {}", directory, e);
    }
  }

  private void logItsErrors() {
    try (BufferedReader errors = process.errorReader(UTF_8)) {
      for (String line = errors.readLine(); line != null; line = errors.readLine()) {
        MDC.setContextMap(Objects.requireNonNullElse(askedFor, Map.of()));
        LOG.atWarn().addKeyValue("role", "query").log("{}", line);
      }
    } catch (IOException closed) {
      LOG.debug("the SQL process is gone", closed);
    }
  }

  private List<String> command() {
    String classPath =
        Splitter.on(File.pathSeparatorChar)
            .splitToStream(System.getProperty("java.class.path"))
            .map(entry -> Path.of(entry).toAbsolutePath().toString())
            .collect(joining(File.pathSeparator));
    return List.of(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-Xms16m",
        "-Xmx512m",
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "-XX:-UsePerfData",
        "-XX:+ExitOnOutOfMemoryError",
        "-XX:+SuppressFatalErrorMessage",
        "-XX:+DisplayVMOutputToStderr",
        "-Xlog:disable",
        "--add-opens=java.base/java.nio=ALL-UNNAMED",
        "--enable-native-access=ALL-UNNAMED",
        "-Dsun.misc.unsafe.memory.access=allow",
        "-Dslf4j.provider=org.slf4j.helpers.NOP_FallbackServiceProvider",
        "-Dslf4j.internal.verbosity=WARN",
        "-Djava.io.tmpdir=" + directory,
        "-cp",
        classPath,
        ConfinedMain.class.getName(),
        Long.toString(limits.get(Limit.TRANSFORM_MEMORY_BYTES)));
  }
}
