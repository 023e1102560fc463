package dev.culvert.agent.control;

import static java.util.Objects.requireNonNull;

import dev.culvert.agent.home.AllowList;
import dev.culvert.agent.home.AuditLog;
import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Home;
import dev.culvert.agent.home.RelayListFile;
import dev.culvert.agent.network.KnownRelays;
import dev.culvert.agent.tunnel.SiteTunnels;
import dev.culvert.proto.wire.HostPort;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CountDownLatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running agent. It keeps a link to each of the platform's relays, and follows the list as it
 * changes. Each dial reads the home directory anew, so a new identity or proxy needs no restart.
 */
public final class Agent implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);

  private final Home home;
  private final AgentSettings settings;
  private final SiteTunnels tunnels;
  private final Map<HostPort, RelayLink> links = new HashMap<>();
  private final CountDownLatch ended = new CountDownLatch(1);
  private RelayListFile book;
  private boolean stopping;

  private Agent(Home home, AgentSettings settings) {
    this.home = home;
    this.settings = settings;
    this.book = Credentials.load(home).relays(home);
    this.tunnels =
        new SiteTunnels(
            new AllowList(home), new AuditLog(home, settings.clock()), settings.dialLimit());
  }

  public static Agent start(Home home, AgentSettings settings) {
    Agent agent = new Agent(home, settings);
    agent.review();
    return agent;
  }

  /** Returns once the agent has been closed, or has met a fault that it cannot go on from. */
  public void awaitEnd() throws InterruptedException {
    ended.await();
  }

  /** The book of these credentials: another one, if the box has been enrolled anew. */
  synchronized RelayListFile book(Credentials credentials) {
    KnownRelays.Invited invited = book.known().invited();
    if (!invited.address().equals(credentials.relay())
        || !invited.authority().equals(credentials.authority())) {
      book = credentials.relays(home);
      review();
    }
    return book;
  }

  synchronized boolean isOnline() {
    return links.values().stream().anyMatch(RelayLink::isUp);
  }

  /** Starts and stops links. Called whenever the list or a link's state has changed. */
  synchronized void review() {
    if (stopping) {
      return;
    }
    KnownRelays known = book.known();
    tunnels.refuseGrantsBefore(Instant.ofEpochMilli(known.issued()));
    Map<HostPort, List<HostPort>> wanted = new LinkedHashMap<>();
    known.ways().forEach(way -> wanted.putIfAbsent(way.addresses().get(0), way.addresses()));
    if (wanted.keySet().stream()
        .map(links::get)
        .allMatch(link -> link != null && link.isFailing())) {
      // All that the box knows of may have been replaced, by a relay at the address of its token.
      wanted.putIfAbsent(known.invited().address(), List.of(known.invited().address()));
    }
    for (HostPort address : Set.copyOf(links.keySet())) {
      if (!wanted.containsKey(address)) {
        requireNonNull(links.remove(address)).retire();
      }
    }
    wanted.forEach(
        (first, addresses) -> links.computeIfAbsent(first, key -> link(addresses)).use(addresses));
    if (!isOnline()) {
      links.values().forEach(RelayLink::wake);
    }
  }

  private RelayLink link(List<HostPort> addresses) {
    RelayLink link = new RelayLink(this, home, settings, tunnels, addresses);
    link.start(
        (thread, fault) -> {
          LOG.error("The link to a relay has failed", fault);
          ended.countDown();
        });
    return link;
  }

  /** Takes no new tunnel, lets the open ones finish for a short while, and hangs up. */
  @Override
  public void close() {
    List<RelayLink> last;
    synchronized (this) {
      stopping = true;
      last = List.copyOf(links.values());
    }
    last.forEach(RelayLink::drain);
    tunnels.drain(settings.drainLimit());
    last.forEach(RelayLink::stop);
    last.forEach(RelayLink::awaitStop);
    tunnels.close();
    ended.countDown();
  }
}
