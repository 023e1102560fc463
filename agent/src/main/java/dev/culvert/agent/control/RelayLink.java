package dev.culvert.agent.control;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.agent.home.AllowList;
import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Home;
import dev.culvert.agent.home.RelayListFile;
import dev.culvert.agent.network.RelayAccess;
import dev.culvert.agent.tunnel.SiteTunnels;
import dev.culvert.proto.v1.WireFailure;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a control channel to one relay, and dials again for ever when that is lost. */
final class RelayLink {
  private static final Logger LOG = LoggerFactory.getLogger(RelayLink.class);
  private static final Duration WELCOME_LIMIT = Duration.ofSeconds(10);
  private static final Duration REVIEW = Duration.ofSeconds(5);
  private static final int DIALS_PER_DIAGNOSIS = 60;

  private final Agent agent;
  private final Home home;
  private final AgentSettings settings;
  private final SiteTunnels tunnels;
  private final Thread thread = new Thread(this::stayConnected, "relay-link");
  private final Semaphore wakeUp = new Semaphore(0);
  private volatile List<HostPort> addresses;
  private volatile @Nullable ControlCall call;
  private volatile boolean up;
  private volatile boolean failing;
  private volatile boolean stopping;
  private int failures;
  private int turn;

  RelayLink(
      Agent agent,
      Home home,
      AgentSettings settings,
      SiteTunnels tunnels,
      List<HostPort> addresses) {
    this.agent = agent;
    this.home = home;
    this.settings = settings;
    this.tunnels = tunnels;
    this.addresses = addresses;
  }

  void start(Thread.UncaughtExceptionHandler onFault) {
    thread.setUncaughtExceptionHandler(onFault);
    thread.start();
  }

  /** The relay's addresses, which dials try in turn. */
  void use(List<HostPort> current) {
    addresses = current;
  }

  boolean isUp() {
    return up;
  }

  /** Whether its last dial failed. */
  boolean isFailing() {
    return failing;
  }

  /** Ends a long rest, since no other relay serves any more. */
  void wake() {
    wakeUp.drainPermits();
    wakeUp.release();
  }

  private void stayConnected() {
    try {
      while (!stopping) {
        long start = System.nanoTime();
        try {
          connectOnce();
        } catch (WireException e) {
          failed(() -> e);
        } catch (RuntimeException e) {
          failed(
              () ->
                  new WireException(
                      "INTERNAL", "Dialling failed: " + e + ".", "The agent keeps trying."));
        }
        up = false;
        agent.review();
        pause(failures == 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - start));
      }
    } catch (InterruptedException e) {
      LOG.debug("The link was closed", e);
    }
  }

  private void pause(Duration spent) throws InterruptedException {
    wakeUp.drainPermits();
    Duration rest = RedialPolicy.rest(failures, ThreadLocalRandom.current());
    if (!rest.isZero() && agent.isOnline() && wakeUp.tryAcquire(rest.toSeconds(), SECONDS)) {
      LOG.debug("No other relay serves, so {} is tried again", addresses);
    }
    settings.sleeper().sleep(RedialPolicy.pause(failures, spent, ThreadLocalRandom.current()));
  }

  private void connectOnce() throws InterruptedException {
    Credentials credentials = Credentials.load(home);
    RelayListFile book = agent.book(credentials);
    if (stopping) {
      return;
    }
    List<HostPort> choice = addresses;
    HostPort address = choice.get(turn % choice.size());
    RelayAccess access =
        credentials.access(address, settings.environment(), settings.liveness(), settings.clock());
    book.known().checkOutward(access, () -> new AllowList(home).read().targets());
    ManagedChannel channel = access.openChannel(credentials.identity());
    try {
      ControlCall current =
          new ControlCall(
              tunnels,
              access,
              credentials,
              (name, list) -> {
                book.learn(access, name, list);
                agent.review();
              });
      call = current;
      current.start(channel);
      Renewal renewal = new Renewal(home, settings.clock(), channel, credentials.identity());
      if (isWelcome(current, renewal)) {
        requireListed(book, current, address);
        failures = 0;
        failing = false;
        up = true;
        agent.review();
        LOG.info("Online as agent {} of {}", credentials.agentName(), address);
        serve(book, current, renewal, address);
      }
    } catch (StatusRuntimeException e) {
      failed(() -> access.explain(e));
    } finally {
      channel.shutdownNow();
    }
  }

  private static void requireListed(RelayListFile book, ControlCall current, HostPort address) {
    if (!book.known().accepts(current.relayName())) {
      throw new WireException(
          "FORBIDDEN",
          "The relay at " + address + " is no longer one of the platform's.",
          "The agent uses those that are, which `culvert-agent doctor` shows.");
    }
  }

  /** Returns false if the certificate had expired, and has now been renewed. */
  private static boolean isWelcome(ControlCall current, Renewal renewal)
      throws InterruptedException {
    try {
      renewal.learnTime(current.awaitWelcome(WELCOME_LIMIT));
      return true;
    } catch (StatusRuntimeException e) {
      if (WireException.from(e)
          .filter(refusal -> refusal.code().equals("CERTIFICATE_EXPIRED"))
          .isEmpty()) {
        throw e;
      }
      renewal.renew();
      return false;
    }
  }

  private static void serve(
      RelayListFile book, ControlCall current, Renewal renewal, HostPort address)
      throws InterruptedException {
    Optional<Throwable> end = Optional.empty();
    while (end.isEmpty()) {
      requireListed(book, current, address);
      renewal.renewIfDue();
      end = current.awaitEnd(REVIEW);
    }
    LOG.warn(
        "Lost the link to the relay at {}, and will dial again: {}",
        address,
        end.get().getMessage());
  }

  /**
   * Says why once, and again now and then while no relay serves. It does so off this thread, since
   * finding out must not delay the next dial.
   */
  private void failed(Supplier<WireException> diagnosis) {
    failing = true;
    turn = (turn + 1) % addresses.size();
    boolean due = failures == 0 || (failures % DIALS_PER_DIAGNOSIS == 0 && !agent.isOnline());
    failures++;
    if (due && !stopping) {
      Thread finder =
          new Thread(
              () -> {
                WireFailure failure = diagnosis.get().failure();
                String state = agent.isOnline() ? "Online through another relay." : "Offline.";
                LOG.warn("{} {} {}", state, failure.getMessage(), failure.getHint());
              },
              "diagnosis");
      finder.setDaemon(true);
      finder.start();
    }
  }

  /** Dials no more, and asks the relay for no more tunnels. */
  void drain() {
    stopping = true;
    ControlCall current = call;
    if (current != null) {
      current.announceDraining();
    }
  }

  void retire() {
    if (up) {
      LOG.info("No longer dials {}, which the platform does not list", addresses.get(0));
    }
    stop();
  }

  void stop() {
    stopping = true;
    thread.interrupt();
  }

  void awaitStop() {
    Uninterruptibles.joinUninterruptibly(thread, 5, SECONDS);
  }
}
