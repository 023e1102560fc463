package dev.culvert.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** A command line to run to its end, or to start as a {@link Daemon}. */
public final class Program {
  private final ProcessBuilder builder;
  private byte[] input = new byte[0];

  private Program(List<String> words) {
    builder = new ProcessBuilder(words);
    builder
        .environment()
        .keySet()
        .removeIf(name -> name.toUpperCase(Locale.ROOT).matches(".*_PROXY|CULVERT_.*|AWS_.*"));
    // Nothing that a test starts may find the developer's account, or ask the machine for one.
    env("AWS_EC2_METADATA_DISABLED", "true");
    env("AWS_CONFIG_FILE", "/dev/null");
    env("AWS_SHARED_CREDENTIALS_FILE", "/dev/null");
  }

  /** Collections and arrays among the words are spread. */
  public static Program of(Object... words) {
    return new Program(spread(words));
  }

  public static List<String> spread(Object... words) {
    List<String> flat = new ArrayList<>();
    for (Object word : words) {
      if (word instanceof Collection<?> many) {
        flat.addAll(spread(many.toArray()));
      } else if (word instanceof Object[] many) {
        flat.addAll(spread(many));
      } else {
        flat.add(word.toString());
      }
    }
    return flat;
  }

  public Program env(String name, String value) {
    builder.environment().put(name, value);
    return this;
  }

  public Program env(Map<String, String> values) {
    builder.environment().putAll(values);
    return this;
  }

  public Program in(Path folder) {
    builder.directory(folder.toFile());
    return this;
  }

  public Program input(String text) {
    return input(text.getBytes(UTF_8));
  }

  public Program input(byte[] bytes) {
    input = bytes.clone();
    return this;
  }

  /** Runs it to its end, for five minutes at most. */
  public Outcome run() {
    String command = String.join(" ", builder.command());
    try {
      Path in = Files.write(Files.createTempFile("culvert", ".in"), input);
      Path out = Files.createTempFile("culvert", ".out");
      Path err = Files.createTempFile("culvert", ".err");
      builder.redirectInput(in.toFile()).redirectOutput(out.toFile()).redirectError(err.toFile());
      Process process = builder.start();
      try {
        if (!process.waitFor(5, TimeUnit.MINUTES)) {
          throw new AssertionError(command + " did not end:\n" + text(out) + text(err));
        }
        return new Outcome(command, process.exitValue(), text(out), text(err));
      } finally {
        process.destroyForcibly();
        for (Path file : List.of(in, out, err)) {
          Files.delete(file);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AssertionError(command + " was interrupted", e);
    }
  }

  /** Starts it with an open standard input, and both outputs appended to the log. */
  public Daemon start(Path log) {
    return start(log, log);
  }

  public Daemon start(Path out, Path log) {
    builder.redirectOutput(ProcessBuilder.Redirect.appendTo(out.toFile()));
    builder.redirectError(ProcessBuilder.Redirect.appendTo(log.toFile()));
    try {
      Daemon daemon = new Daemon(builder.start(), log);
      Scratch.atExit(daemon::close);
      return daemon;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static String text(Path file) {
    try {
      return new String(Files.readAllBytes(file), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
