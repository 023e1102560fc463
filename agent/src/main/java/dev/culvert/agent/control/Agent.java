package dev.culvert.agent.control;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.culvert.agent.home.AllowList;
import dev.culvert.agent.home.AuditLog;
import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Home;
import dev.culvert.agent.network.RelayAccess;
import dev.culvert.agent.tunnel.SiteTunnels;
import dev.culvert.proto.v1.WireFailure;
import dev.culvert.proto.wire.WireException;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running agent. It keeps a control channel to the relay, and dials again for ever when that is
 * lost. Each dial reads the home directory anew, so a new identity or proxy needs no restart.
 */
public final class Agent implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Agent.class);
  private static final Duration WELCOME_LIMIT = Duration.ofSeconds(10);
  private static final int DIALS_PER_DIAGNOSIS = 60;

  private final Home home;
  private final AgentSettings settings;
  private final SiteTunnels tunnels;
  private final Thread link = new Thread(this::stayConnected, "relay-link");
  private volatile @Nullable ControlCall call;
  private volatile boolean stopping;
  private int failures;

  private Agent(Home home, AgentSettings settings) {
    this.home = home;
    this.settings = settings;
    this.tunnels =
        new SiteTunnels(
            new AllowList(home), new AuditLog(home, settings.clock()), settings.dialLimit());
  }

  public static Agent start(Home home, AgentSettings settings) {
    Agent agent = new Agent(home, settings);
    agent.link.start();
    return agent;
  }

  /** Returns once the agent has been closed, or has met a fault that it cannot go on from. */
  public void awaitEnd() throws InterruptedException {
    link.join();
  }

  private void stayConnected() {
    try {
      while (!stopping) {
        long start = System.nanoTime();
        try {
          connectOnce();
        } catch (WireException e) {
          report(() -> e);
        } catch (RuntimeException e) {
          report(
              () ->
                  new WireException(
                      "INTERNAL", "Dialling failed: " + e + ".", "The agent keeps trying."));
        }
        Duration spent =
            failures == 0 ? Duration.ZERO : Duration.ofNanos(System.nanoTime() - start);
        Thread.sleep(Backoff.pause(failures, spent, ThreadLocalRandom.current()).toMillis());
      }
    } catch (InterruptedException e) {
      LOG.debug("The link was closed", e);
    }
  }

  private void connectOnce() throws InterruptedException {
    Credentials credentials = Credentials.load(home);
    RelayAccess access =
        credentials.access(settings.environment(), settings.liveness(), settings.clock());
    ManagedChannel channel = access.openChannel(credentials.identity());
    try {
      ControlCall current =
          new ControlCall(
              tunnels,
              new SiteTunnels.Origin(
                  access, credentials, access.tunnelTls(credentials.identity())));
      call = current;
      current.start(channel);
      Renewal renewal = new Renewal(home, settings.clock(), channel, credentials.identity());
      if (isWelcome(current, renewal)) {
        failures = 0;
        LOG.info("Online as {}", credentials);
        serve(current, renewal);
      }
    } catch (StatusRuntimeException e) {
      report(() -> access.explain(e));
    } finally {
      channel.shutdownNow();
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

  private static void serve(ControlCall current, Renewal renewal) throws InterruptedException {
    Optional<Throwable> end = Optional.empty();
    while (end.isEmpty()) {
      renewal.renewIfDue();
      end = current.awaitEnd(Duration.ofSeconds(1));
    }
    LOG.warn("Lost the link to the relay, and will dial again: {}", end.get().getMessage());
  }

  /** Says why now and then, and off this thread, since finding out must not delay the next dial. */
  private void report(Supplier<WireException> diagnosis) {
    if (failures++ % DIALS_PER_DIAGNOSIS == 0 && !stopping) {
      Thread finder =
          new Thread(
              () -> {
                WireFailure failure = diagnosis.get().failure();
                LOG.warn("Offline. {} {}", failure.getMessage(), failure.getHint());
              },
              "diagnosis");
      finder.setDaemon(true);
      finder.start();
    }
  }

  /** Takes no new tunnel, lets the open ones finish for a short while, and hangs up. */
  @Override
  public void close() {
    stopping = true;
    ControlCall current = call;
    if (current != null) {
      current.announceDraining();
    }
    tunnels.drain(settings.drainLimit());
    link.interrupt();
    Uninterruptibles.joinUninterruptibly(link, 5, SECONDS);
    tunnels.close();
  }
}
