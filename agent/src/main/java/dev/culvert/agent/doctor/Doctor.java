package dev.culvert.agent.doctor;

import dev.culvert.agent.control.AgentSettings;
import dev.culvert.agent.home.AllowList;
import dev.culvert.agent.home.AuditLog;
import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Home;
import dev.culvert.proto.wire.Dialer;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Tries each thing that an agent depends on, and changes nothing. */
public final class Doctor {
  private final Home home;
  private final AgentSettings settings;

  public Doctor(Home home, AgentSettings settings) {
    this.home = home;
    this.settings = settings;
  }

  /** A dial logs in to nothing, and MySQL blocks a host that makes 100 such in a row. */
  public List<Check> examine(boolean dialSources) {
    List<Check> checks = new ArrayList<>();
    Credentials credentials;
    try {
      credentials = Credentials.load(home);
    } catch (WireException e) {
      return List.of(Check.failed("enrolment", e));
    }
    checks.add(Check.passed("enrolment", "Enrolled as " + credentials + "."));
    checks.addAll(new RelayChecks(home, settings, credentials).examine());
    checks.add(auditLog());
    checks.addAll(targets(dialSources));
    return checks;
  }

  private Check auditLog() {
    if (new AuditLog(home, settings.clock()).isWritable()) {
      return Check.passed("audit log", "The audit log can be written.");
    }
    return new Check(
        "audit log",
        false,
        "The audit log in " + home.directory() + " cannot be written, so every tunnel is refused.",
        "Give the directory and its files to the user that runs the agent.");
  }

  private List<Check> targets(boolean dialSources) {
    AllowList.Contents list;
    try {
      list = new AllowList(home).read();
    } catch (WireException e) {
      return List.of(Check.failed("allow list", e));
    }
    List<Check> checks = new ArrayList<>();
    list.problems()
        .forEach(
            problem ->
                checks.add(
                    new Check("allow list", false, problem, "Correct or remove that line.")));
    if (list.targets().isEmpty()) {
      checks.add(
          new Check(
              "allow list",
              false,
              "The allow list is empty, so the agent can reach no source.",
              "culvert-agent allow HOST:PORT --home " + home.directory()));
    }
    if (!dialSources) {
      return checks;
    }
    ExecutorService threads = Executors.newFixedThreadPool(32);
    try {
      List<CompletableFuture<Check>> dials =
          list.targets().stream()
              .map(target -> CompletableFuture.supplyAsync(() -> dial(target), threads))
              .toList();
      dials.forEach(dial -> checks.add(dial.join()));
    } finally {
      threads.shutdown();
    }
    return checks;
  }

  private Check dial(HostPort target) {
    String name = "target " + target;
    try {
      Dialer.connect(target, settings.dialLimit()).close();
      return Check.passed(name, target + " takes connections.");
    } catch (IOException e) {
      String hint =
          "Check that the database is running and listens on port "
              + target.port()
              + " of that address.";
      if (e instanceof UnknownHostException) {
        hint = "Check the name's spelling and this machine's DNS servers, or add it to /etc/hosts.";
      } else if (e instanceof SocketTimeoutException) {
        hint = "Allow TCP from this machine to " + target + " in the site's firewalls.";
      }
      return new Check(name, false, "Cannot reach " + target + ": " + Dialer.reason(e) + ".", hint);
    }
  }
}
