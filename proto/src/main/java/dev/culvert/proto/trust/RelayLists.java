package dev.culvert.proto.trust;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import dev.culvert.proto.v1.RelayList;
import dev.culvert.proto.v1.SignedRelayList;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.Optional;

/** Signs and checks the list of a platform's relays. */
public final class RelayLists {
  /** An agent keeps a connection and a thread for each. */
  public static final int MOST_RELAYS = 16;

  private static final ByteString PURPOSE = ByteString.copyFromUtf8("culvert relays 1");

  private RelayLists() {}

  public static SignedRelayList sign(RelayList list, PrivateKey key, X509Certificate authority) {
    ByteString bytes = list.toByteString();
    return SignedRelayList.newBuilder()
        .setList(bytes)
        .setSignature(Signatures.sign(PURPOSE.concat(bytes), key))
        .setAuthority(Certificates.encode(authority))
        .build();
  }

  /** The list, if this authority signed it and did so after the given time. */
  public static Optional<RelayList> verify(
      SignedRelayList signed, Fingerprint authority, long afterEpochMillis) {
    try {
      RelayList list = RelayList.parseFrom(signed.getList());
      if (list.getIssuedEpochMillis() <= afterEpochMillis) {
        return Optional.empty();
      }
      X509Certificate signer = Certificates.decode(signed.getAuthority());
      boolean genuine =
          Fingerprint.of(signer).equals(authority)
              && Signatures.verify(
                  PURPOSE.concat(signed.getList()), signed.getSignature(), signer.getPublicKey());
      return genuine ? Optional.of(list) : Optional.empty();
    } catch (GeneralSecurityException | InvalidProtocolBufferException e) {
      return Optional.empty();
    }
  }
}
