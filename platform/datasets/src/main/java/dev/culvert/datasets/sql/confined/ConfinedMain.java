package dev.culvert.datasets.sql.confined;

import dev.culvert.datasets.engine.NativeLibraries;
import dev.culvert.datasets.sql.protocol.SqlMessages;
import dev.culvert.datasets.sql.protocol.SqlMessages.Message;
import dev.culvert.datasets.sql.rules.DuckDbFunctions;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Stream;

/**
 * The confined process. It ends as soon as its standard input does, so it cannot outlive its
 * parent.
 */
public final class ConfinedMain {
  public static final int OUT_OF_MEMORY = 70;
  public static final String UNSPILLED_MEMORY =
      "the memory in bytes that the SQL needs and cannot spill to disk";

  /** DuckDB's parser, and so the checks, go 1,000 levels deep. */
  private static final long STACK_BYTES = 64L << 20;

  private final DataOutputStream out =
      new DataOutputStream(
          new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16));
  private final BlockingQueue<Message> requests = new LinkedBlockingQueue<>();
  private final long memoryBytes;

  private ConfinedMain(long memoryBytes) {
    this.memoryBytes = memoryBytes;
  }

  /** The one argument is the share of memory, in bytes. */
  public static void main(String[] args) {
    System.setOut(System.err);
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, fault) -> {
          // Not its message, which may quote a row.
          List<StackTraceElement> where = Stream.of(fault.getStackTrace()).limit(3).toList();
          System.err.println(
              "the SQL process failed: " + fault.getClass().getName() + " at " + where);
          Runtime.getRuntime().halt(1);
        });
    ConfinedMain main = new ConfinedMain(Long.parseLong(args[0]));
    new Thread(null, main::serve, "sql", STACK_BYTES).start();
    MemoryGuard.start(main.memoryBytes, () -> Runtime.getRuntime().halt(OUT_OF_MEMORY));
    DataInputStream in = new DataInputStream(System.in);
    try {
      while (true) {
        main.requests.add(SqlMessages.read(in));
      }
    } catch (IOException parentIsGone) {
      Runtime.getRuntime().halt(0);
    }
  }

  private void serve() {
    NativeLibraries.load();
    try {
      DuckDbFunctions functions;
      try (Sandbox sandbox = new Sandbox(memoryBytes)) {
        functions = sandbox.functions();
      }
      while (true) {
        try (Sandbox sandbox = new Sandbox(memoryBytes)) {
          Job job = new Job(sandbox, functions, out);
          for (Message next = requests.take();
              !(next instanceof SqlMessages.Forget);
              next = requests.take()) {
            job.answer(next);
          }
        }
      }
    } catch (IOException | InterruptedException parentIsGone) {
      Runtime.getRuntime().halt(0);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
