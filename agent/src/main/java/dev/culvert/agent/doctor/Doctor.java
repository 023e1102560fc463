package dev.culvert.agent.doctor;

import dev.culvert.agent.control.AgentSettings;
import dev.culvert.agent.home.AllowList;
import dev.culvert.agent.home.AuditLog;
import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Home;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.TcpDialer;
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
  public List<Diagnosis> examine(boolean dialSources) {
    List<Diagnosis> checks = new ArrayList<>();
    Credentials credentials;
    try {
      credentials = Credentials.load(home);
    } catch (WireException e) {
      return List.of(Diagnosis.failed("enrolment", e));
    }
    checks.add(Diagnosis.passed("enrolment", "Enrolled as " + credentials + "."));
    checks.addAll(new RelayChecks(home, settings, credentials).examine());
    checks.add(auditLog());
    checks.addAll(targets(dialSources));
    return checks;
  }

  private Diagnosis auditLog() {
    if (new AuditLog(home, settings.clock()).isWritable()) {
      return Diagnosis.passed("audit log", "The audit log can be written.");
    }
    return new Diagnosis(
        "audit log",
        false,
        "The audit log in " + home.directory() + " cannot be written, so every tunnel is refused.",
        "Give the directory and its files to the user that runs the agent.");
  }

  private List<Diagnosis> targets(boolean dialSources) {
    AllowList.Contents list;
    try {
      list = new AllowList(home).read();
    } catch (WireException e) {
      return List.of(Diagnosis.failed("allow list", e));
    }
    List<Diagnosis> checks = new ArrayList<>();
    list.problems()
        .forEach(
            problem ->
                checks.add(
                    new Diagnosis("allow list", false, problem, "Correct or remove that line.")));
    if (list.targets().isEmpty()) {
      checks.add(
          new Diagnosis(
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
      List<CompletableFuture<Diagnosis>> dials =
          list.targets().stream()
              .map(target -> CompletableFuture.supplyAsync(() -> dial(target), threads))
              .toList();
      dials.forEach(dial -> checks.add(dial.join()));
    } finally {
      threads.shutdown();
    }
    return checks;
  }

  private Diagnosis dial(HostPort target) {
    String name = "target " + target;
    try {
      TcpDialer.connect(target, settings.dialLimit()).close();
      return Diagnosis.passed(name, target + " takes connections.");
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
      return new Diagnosis(
          name, false, "Cannot reach " + target + ": " + TcpDialer.reason(e) + ".", hint);
    }
  }
}
