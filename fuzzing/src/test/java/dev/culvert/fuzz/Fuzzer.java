package dev.culvert.fuzz;

import static java.util.Map.entry;

import com.google.common.hash.Hashing;
import dev.culvert.agent.publisher.AdapterOutputTarget;
import dev.culvert.agent.publisher.SpoolTarget;
import dev.culvert.objects.reading.CursorsTarget;
import dev.culvert.proto.tunnel.FramesTarget;
import dev.culvert.testing.Program;
import dev.culvert.worker.sources.mysql.MysqlValuesTarget;
import dev.culvert.worker.sources.postgresql.BinaryCopyTarget;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code scripts/fuzz} runs: Jazzer on each target, in a process of its own. */
public final class Fuzzer {
  static final SortedMap<String, Supplier<Target>> TARGETS =
      new TreeMap<>(
          Map.ofEntries(
              entry("tokens", TokensTarget::new),
              entry("cursors", CursorsTarget::new),
              entry("postgresql-statements", StatementsTarget::postgres),
              entry("mysql-statements", StatementsTarget::mysql),
              entry("sqlserver-statements", StatementsTarget::sqlServer),
              entry("adapter-output", AdapterOutputTarget::new),
              entry("rows", RowsTarget::new),
              entry("spool", SpoolTarget::new),
              entry("frames", FramesTarget::new),
              entry("binary-copy", BinaryCopyTarget::new),
              entry("mysql-values", MysqlValuesTarget::new),
              entry("addresses", AddressesTarget::new),
              entry("spellings", SpellingsTarget::new),
              entry("definitions", DefinitionsTarget::new)));

  /** Inputs that once broke a target, each in the folder of its name. */
  static final Path FINDINGS = Path.of("src/test/findings");

  /** Jazzer reads every class that it can see before it starts, so it is shown only these. */
  private static final String LIBRARIES =
      "(test-classes|culvert-|jazzer|assertj|opentest4j|awaitility|guava|failureaccess|jackson|snakeyaml"
          + "|slf4j-api|protobuf-java-\\d|grpc-(api|protobuf)|netty-(buffer|common)|zstd|postgresql"
          + "|cron-utils|jspecify|jakarta.mail).*";

  /** Jazzer calls static methods. */
  private static Target target;

  private Fuzzer() {}

  /** Takes the seconds for each target, and the names of those to run if not all. */
  public static void main(String[] args) throws Exception {
    List<String> names =
        args.length > 1 ? List.of(args).subList(1, args.length) : List.copyOf(TARGETS.keySet());
    if (!args[0].matches("[1-9][0-9]{0,8}") || !TARGETS.keySet().containsAll(names)) {
      System.err.println("usage: scripts/fuzz [SECONDS] [TARGET...]\ntargets: " + TARGETS.keySet());
      System.exit(2);
    }
    boolean found = false;
    for (String name : names) {
      Path work = Files.createDirectories(Path.of("target/fuzz", name));
      Path log = work.resolve("log");
      Files.deleteIfExists(log);
      int exit = jazzer(name, work, "-max_total_time=" + args[0]).start(log).process().waitFor();
      found |= exit != 0;
      System.out.printf(
          "%-22s %s%n",
          name,
          exit != 0
              ? "FAILED: see packaging/" + log
              : Files.readString(log).replaceFirst("(?s).*\\nDone (\\d+ runs).*", "$1"));
    }
    System.exit(found ? 1 : 0);
  }

  /** The corpus grows under {@code work}, where an input that fails is left too. */
  static Program jazzer(String name, Path work, String... flags) throws Exception {
    Path corpus = Files.createDirectories(work.resolve("corpus"));
    for (byte[] seed : TARGETS.get(name).get().seeds()) {
      Files.write(corpus.resolve(Hashing.sha256().hashBytes(seed).toString()), seed);
    }
    return Program.of(
        Path.of(System.getProperty("java.home"), "bin", "java"),
        // An input of 4 KB that needs more than this heap, or ten seconds, is a finding.
        List.of("-Xmx192m", "-XX:+UseSerialGC", "-XX:-OmitStackTraceInFastThrow"),
        List.of("-cp", classPath()),
        "com.code_intelligence.jazzer.Jazzer",
        "--target_class=" + Fuzzer.class.getName(),
        "--target_args=" + name,
        "--instrumentation_includes=dev.culvert.**:com.fasterxml.jackson.core.json.**",
        "--custom_hook_includes=dev.culvert.**",
        "--reproducer_path=" + work,
        List.of("-max_len=4096", "-timeout=10", "-artifact_prefix=" + work + "/"),
        flags,
        corpus);
  }

  private static String classPath() {
    return Stream.of(System.getProperty("java.class.path").split(":"))
        .filter(entry -> Path.of(entry).getFileName().toString().matches(LIBRARIES))
        .collect(Collectors.joining(":"));
  }

  public static void fuzzerInitialize(String[] args) {
    target = TARGETS.get(args[0]).get();
  }

  public static void fuzzerTestOneInput(byte[] input) throws Exception {
    target.check(input);
  }
}
