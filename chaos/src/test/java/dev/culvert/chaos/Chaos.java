package dev.culvert.chaos;

import static org.awaitility.Awaitility.await;

import dev.culvert.packaging.harness.Client;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ThreadLocalRandom;
import org.awaitility.core.ConditionFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** {@code scripts/chaos}: faults, recovery, and then the invariants. */
@Command(
    name = "scripts/chaos",
    description = "Run the platform through faults, and check what it holds afterwards.")
public final class Chaos implements Callable<Integer> {
  /** For whatever must happen by itself. It is long, since the machine may be busy. */
  static final Duration PATIENCE = Duration.ofMinutes(4);

  /** After so many faults, the next waits until every dataset has had a commit among them. */
  private static final int STRETCH = (Schedule.ROUND + 1) / 2;

  private final PrintStream out = System.out;

  @Option(names = "--seed", paramLabel = "N", description = "Decides the faults. Default: any.")
  long seed = ThreadLocalRandom.current().nextInt(1_000_000);

  @Option(
      names = "--faults",
      paramLabel = "N",
      description = "How many. Default: ${DEFAULT-VALUE}, which is each kind once.")
  private int faults = Schedule.ROUND;

  @Option(names = "--s3", description = "Keep the datasets on an S3 server, and break that link.")
  private boolean s3;

  @Option(names = "--help", usageHelp = true, description = "Show this help.")
  private boolean help;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Chaos()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    if (faults < STRETCH || faults > 5_000) {
      System.err.println("--faults must be from " + STRETCH + " to 5000.");
      return 2;
    }
    try (ChaosRig rig = setUp()) {
      return run(rig).isEmpty() ? 0 : 1;
    } catch (AssertionError e) {
      // Left to itself it would end this thread alone, and the programs would run on.
      throw new IllegalStateException("the run could not be set up", e);
    }
  }

  ChaosRig setUp() throws IOException {
    return new ChaosRig(seed, s3 ? new DatasetBucket() : new DatasetDisk(seed, 32 + faults));
  }

  /** Returns what did not hold. */
  List<String> run(ChaosRig rig) throws IOException, InterruptedException {
    out.printf("Seed %s, %s faults.%n", seed, faults);
    List<String> broken = new ArrayList<>();
    try {
      List<Instant> strikes = inflictFaults(rig);
      Instant healed = Instant.now();
      recover(rig);
      out.printf(
          "%nEvery import succeeded %s s after the last fault ended.%n",
          Duration.between(healed, Instant.now()).toSeconds());
      Tally.print(rig, strikes, out);
    } catch (RuntimeException | AssertionError e) {
      out.println("BROKEN  it recovers by itself: " + e);
      broken.add("it recovers by itself");
    }
    if (broken.isEmpty()) {
      broken.addAll(checkInvariants(rig));
    }
    if (!broken.isEmpty()) {
      Path logs = Path.of("target", "chaos", "seed-" + seed).toAbsolutePath();
      rig.saveLogs(logs);
      out.printf(
          "%nFailed: %s.%nLogs: %s%nAgain: scripts/chaos --seed %s --faults %s%s%n",
          String.join("; ", broken), logs, seed, faults, s3 ? " --s3" : "");
    }
    return broken;
  }

  /** The source stops before the last faults do, so no later change can set recovery off. */
  private List<Instant> inflictFaults(ChaosRig rig) throws InterruptedException {
    Injector injector = new Injector(rig, out);
    List<Fault> schedule = Schedule.of(seed, faults, rig.storage.part());
    rig.traffic.start(rig.source, rig.developers());
    try {
      Instant since = Instant.now();
      for (int i = 0; i < schedule.size(); i++) {
        if (i > 0 && i % STRETCH == 0) {
          awaitCommits(rig, since);
          since = Instant.now();
        }
        Thread.sleep(schedule.get(i).after().toMillis());
        injector.launch(schedule.get(i));
      }
      eventually("the last faults to strike").until(injector::allHaveStruck);
    } finally {
      rig.traffic.stop();
      injector.awaitHealed();
    }
    return injector.strikes;
  }

  private static void awaitCommits(ChaosRig rig, Instant since) {
    String advanced =
        "SELECT count(DISTINCT dataset_rid) FROM dataset_transaction WHERE committed_at > '%s'";
    eventually("a commit of every dataset")
        .ignoreException(AssertionError.class)
        .until(
            () -> Integer.parseInt(rig.storeSql(advanced.formatted(since)).get(0)),
            count -> count == Dataset.values().length);
  }

  /** Nothing is done for the platform but to run each import as its schedule would. */
  private static void recover(ChaosRig rig) {
    eventually("the last requests to end").until(rig.traffic::hasStopped);
    Client cli = rig.cli();
    for (Dataset each : Dataset.IMPORTS) {
      eventually("an import of " + each.apiName + " and all that it sets off")
          .pollDelay(Duration.ZERO)
          .untilAsserted(() -> cli.json("connectivity execute erp", each.apiName, "--wait"));
    }
    eventually("every role to be ready").until(rig::rolesAreUp);
  }

  private List<String> checkInvariants(ChaosRig rig) {
    out.println();
    List<String> broken = new ArrayList<>();
    for (Invariant invariant : Invariant.values()) {
      try {
        if (invariant.mayComeTrue() && broken.isEmpty()) {
          eventually("it").pollDelay(Duration.ZERO).untilAsserted(() -> invariant.check(rig));
        } else {
          invariant.check(rig);
        }
        out.println("holds   " + invariant);
      } catch (RuntimeException | AssertionError e) {
        out.println("BROKEN  " + invariant + ": " + e.getMessage());
        broken.add(invariant.toString());
      }
    }
    return broken;
  }

  private static ConditionFactory eventually(String what) {
    return await(what).atMost(PATIENCE).pollInterval(Duration.ofMillis(500));
  }
}
