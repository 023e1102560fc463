package dev.culvert.agent.home;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.google.protobuf.ByteString;
import dev.culvert.agent.network.AnsweringRelay;
import dev.culvert.agent.network.RelayAccess;
import dev.culvert.proto.trust.Certificates;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.v1.EnrollRequest;
import dev.culvert.proto.v1.EnrollmentGrpc;
import dev.culvert.proto.v1.IssuedCertificate;
import dev.culvert.proto.wire.WireException;
import io.grpc.ManagedChannel;
import io.grpc.StatusRuntimeException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.HexFormat;
import java.util.Optional;

/** Trades a token for a certificate. The key is on disk first, so a lost reply loses nothing. */
public final class Enroller {
  private static final String PENDING = "enrolling.pem";

  private final Home home;

  public Enroller(Home home) {
    this.home = home;
  }

  /** Without {@code replace}, a box that was enrolled with another token is left as it is. */
  public Credentials enroll(Invitation token, RelayAccess access, boolean replace) {
    String tokenHash = HexFormat.of().formatHex(Invitation.hash(token.secret()));
    home.create();
    KeyPair key = present(tokenHash, replace).orElseGet(() -> pending(tokenHash));
    EnrollRequest request =
        EnrollRequest.newBuilder()
            .setSecret(token.secret())
            .setPublicKey(ByteString.copyFrom(key.getPublic().getEncoded()))
            .build();
    ManagedChannel channel = access.openChannel();
    AnsweringRelay relay = new AnsweringRelay();
    IssuedCertificate issued;
    try {
      issued =
          EnrollmentGrpc.newBlockingStub(channel)
              .withInterceptors(relay)
              .withDeadlineAfter(30, SECONDS)
              .enroll(request);
    } catch (StatusRuntimeException e) {
      throw access.explain(e);
    } finally {
      channel.shutdownNow();
    }
    Identity identity = Identity.of(key, issued);
    if (!identity.isFrom(token.authority())) {
      throw new WireException(
          "UNAUTHENTICATED",
          "The relay at "
              + access.address()
              + " sent a certificate that is not from the token's authority.",
          "Tell the platform's admin, and ask for a new token.");
    }
    Credentials credentials =
        new Credentials(
            issued.getStanding().getAgentName(),
            access.address(),
            access.proxy(),
            tokenHash,
            identity);
    credentials.save(home);
    credentials.relays(home).learn(access, relay.name(), issued.getStanding().getRelays());
    home.delete(PENDING);
    return credentials;
  }

  private Optional<KeyPair> present(String tokenHash, boolean replace) {
    Optional<Credentials> present;
    try {
      present = Credentials.find(home);
    } catch (WireException unreadable) {
      if (replace) {
        return Optional.empty();
      }
      throw unreadable;
    }
    if (present.isPresent() && !present.get().tokenHash().equals(tokenHash) && !replace) {
      throw new WireException(
          "CONFLICT",
          home.directory() + " is already enrolled as " + present.get() + ".",
          "Add --replace to give up that identity, or choose another --home.");
    }
    return present
        .filter(same -> same.tokenHash().equals(tokenHash))
        .map(same -> same.identity().key());
  }

  /** Each token gets a key of its own, so a revoked key is never enrolled again. */
  private KeyPair pending(String tokenHash) {
    String header = "format: 1\ntoken-hash: " + tokenHash + "\n";
    Optional<String> earlier = home.read(PENDING).filter(text -> text.startsWith(header));
    if (earlier.isEmpty()) {
      KeyPair key = Certificates.newKey();
      home.write(PENDING, header + Certificates.toPem(key));
      return key;
    }
    try {
      return Certificates.keyFromPem(earlier.get());
    } catch (GeneralSecurityException e) {
      throw home.trouble("read " + PENDING, e);
    }
  }
}
