package dev.culvert.serve;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.proto.trust.Certificates;
import dev.culvert.proto.trust.Identity;
import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.v1.JoinReply;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.formats.Formats;
import dev.culvert.store.json.Json;
import dev.culvert.store.secrets.PrivateFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * All that a relay's host keeps: a key of its own, the certificate that it got for its token, and
 * where the servers are. It opens nothing but the calls of this one relay.
 *
 * @param token the hash of the token's secret
 * @param certificates in PEM, its own and the authority's; null until a server has answered
 * @param address what sites dial; null until then
 */
@JsonIgnoreProperties(ignoreUnknown = true)
record RelayMembership(
    int format,
    String token,
    String key,
    @Nullable String certificates,
    @Nullable String address,
    List<String> servers) {
  private static final int FORMAT = 1;

  static RelayMembership draft(Invitation invitation) {
    return new RelayMembership(
        FORMAT,
        hash(invitation),
        Certificates.toPem(Certificates.newKey()),
        null,
        null,
        List.of(invitation.relay().toString()));
  }

  static Optional<RelayMembership> read(Path file) {
    if (Files.notExists(file)) {
      return Optional.empty();
    }
    try {
      String text = Files.readString(file);
      Formats.require(
          file.toString(), Json.read(text, JsonNode.class).path("format").asText(), FORMAT);
      RelayMembership pass = Json.read(text, RelayMembership.class);
      if (pass.key() == null || pass.servers() == null) {
        throw damaged(file.toString());
      }
      return Optional.of(pass);
    } catch (IOException | UncheckedIOException e) {
      // The cause is left out, since it may quote the key.
      throw damaged(file.toString());
    }
  }

  void saveTo(Path file) {
    PrivateFiles.write(file, Json.write(this));
  }

  boolean cameFrom(Invitation invitation) {
    return hash(invitation).equals(token);
  }

  RelayMembership granted(JoinReply reply) {
    Identity identity = Identity.of(keyPair(), reply.getCertificate());
    String pem =
        Certificates.toPem(identity.certificate()) + Certificates.toPem(identity.authority());
    return new RelayMembership(format, token, key, pem, reply.getAddress(), servers);
  }

  RelayMembership withServers(List<String> known) {
    return new RelayMembership(format, token, key, certificates, address, known);
  }

  KeyPair keyPair() {
    try {
      return Certificates.keyFromPem(key);
    } catch (GeneralSecurityException e) {
      throw damaged("keys/relay.json");
    }
  }

  Identity identity() {
    try {
      String pem = String.valueOf(certificates);
      return new Identity(
          keyPair(),
          Certificates.certificateFromPem(pem, 0),
          Certificates.certificateFromPem(pem, 1));
    } catch (GeneralSecurityException e) {
      throw damaged("keys/relay.json");
    }
  }

  private static String hash(Invitation invitation) {
    return HexFormat.of().formatHex(Invitation.hash(invitation.secret()));
  }

  private static CulvertException damaged(String file) {
    return new CulvertException(
        ErrorCode.CONFLICT,
        file + " is damaged",
        "Delete it, and join again with a new token from culvert nodes add-relay.");
  }
}
