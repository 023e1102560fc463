package dev.culvert.agent.control;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.home.Home;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.v1.BoxStanding;
import dev.culvert.proto.v1.EnrollmentGrpc;
import dev.culvert.proto.v1.IssuedCertificate;
import dev.culvert.proto.v1.RenewRequest;
import dev.culvert.proto.wire.WireException;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps the box's certificate fresh. It goes by the platform's time, as the box's may be wrong. */
final class Renewal {
  private static final Logger LOG = LoggerFactory.getLogger(Renewal.class);
  private static final Duration RETRY = Duration.ofMinutes(10);

  private final Home home;
  private final Clock clock;
  private final ManagedChannel channel;
  private Identity identity;
  private Duration platformAhead = Duration.ZERO;
  private Instant nextTry = Instant.MIN;

  Renewal(Home home, Clock clock, ManagedChannel channel, Identity identity) {
    this.home = home;
    this.clock = clock;
    this.channel = channel;
    this.identity = identity;
  }

  void learnTime(BoxStanding standing) {
    platformAhead =
        Duration.between(clock.instant(), Instant.ofEpochMilli(standing.getEpochMillis()));
  }

  /** A failure is only logged: the present certificate has half its life left. */
  void renewIfDue() {
    Instant now = clock.instant().plus(platformAhead);
    if (identity.isDueAt(now) && now.isAfter(nextTry)) {
      nextTry = now.plus(RETRY);
      try {
        // The link to another relay may have done it.
        Identity saved = Credentials.load(home).identity();
        if (hasSameKey(saved) && !saved.isDueAt(now)) {
          identity = saved;
        } else {
          renew();
        }
      } catch (StatusRuntimeException | WireException e) {
        LOG.warn("Cannot renew the certificate, and will try again: {}", e.getMessage());
      }
    }
  }

  private boolean hasSameKey(Identity other) {
    return other.key().getPublic().equals(identity.key().getPublic());
  }

  void renew() {
    IssuedCertificate issued =
        EnrollmentGrpc.newBlockingStub(channel)
            .withDeadlineAfter(15, SECONDS)
            .renew(RenewRequest.getDefaultInstance());
    Identity renewed = Identity.of(identity.key(), issued);
    // Else one relay could make the box trust another authority, or lock it out of all the others.
    if (!renewed.isFrom(Fingerprint.of(identity.authority()))
        || !renewed.peer().equals(identity.peer())) {
      throw new WireException(
          "UNAUTHENTICATED",
          "A relay sent a certificate that is not this box's from the platform's authority.",
          "The box keeps the one it has. Tell the platform's admin.");
    }
    Credentials saved = Credentials.load(home);
    // The box may have been enrolled anew since this connection was made.
    if (hasSameKey(saved.identity())) {
      saved.with(renewed).save(home);
    }
    identity = renewed;
    learnTime(issued.getStanding());
    LOG.info("Renewed the certificate, until {}", renewed.certificate().getNotAfter().toInstant());
  }
}
