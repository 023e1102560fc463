package dev.culvert.agent.home;

import com.google.common.base.Splitter;
import dev.culvert.agent.network.AddressScope;
import dev.culvert.agent.network.KnownRelays;
import dev.culvert.agent.network.RelayAccess;
import dev.culvert.proto.trust.Fingerprint;
import dev.culvert.proto.v1.SignedRelayList;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a box or a publisher has learnt of its platform's relays, kept in {@code relays.txt} so that
 * it finds the platform after the relay of its token has gone.
 */
public final class RelayListFile {
  private static final Logger LOG = LoggerFactory.getLogger(RelayListFile.class);
  private static final String FILE = "relays.txt";
  private static final String FORMAT = "1";

  private final Home home;
  private volatile KnownRelays known;

  /** A file that was left by another token is ignored, and so is a damaged one. */
  public RelayListFile(Home home, HostPort invited, Fingerprint authority) {
    this.home = home;
    this.known = KnownRelays.only(invited, authority);
    try {
      home.read(FILE)
          .map(this::parse)
          .filter(saved -> saved.invited().address().equals(invited))
          .filter(saved -> saved.invited().authority().equals(authority))
          .ifPresent(saved -> known = saved);
    } catch (IllegalArgumentException e) {
      LOG.warn("{} is damaged, and will be fetched again.", home.directory().resolve(FILE));
    } catch (WireException e) {
      if (e.code().equals("CONFLICT")) {
        throw e;
      }
      LOG.warn("{} It will be fetched again.", e.getMessage());
    }
  }

  public KnownRelays known() {
    return known;
  }

  /** Takes in what the relay of this name has sent. A full disk only makes it last less long. */
  public void learn(RelayAccess through, String name, SignedRelayList list) {
    Optional<AddressScope> reach =
        through.address().equals(known.invited().address())
            ? Optional.of(AddressScope.of(through))
            : Optional.empty();
    synchronized (this) {
      KnownRelays before = known;
      KnownRelays listed = before.with(list);
      known = reach.map(found -> listed.answered(name, found)).orElse(listed);
      if (!known.equals(before)) {
        try {
          home.write(FILE, print(known));
        } catch (WireException e) {
          LOG.warn("{} {}", e.getMessage(), e.failure().getHint());
        }
      }
    }
  }

  private static String print(KnownRelays known) {
    KnownRelays.Invited invited = known.invited();
    StringBuilder text =
        new StringBuilder("# The relays that this machine dials. The platform keeps the list.\n");
    text.append("format: " + FORMAT + "\n");
    known.listed().forEach((name, at) -> text.append("relay: " + at + " " + name + "\n"));
    return text.append("token-address: " + invited.address() + "\n")
        .append("token-relay: " + invited.name() + "\n")
        .append("token-reach: " + invited.reach() + "\n")
        .append("issued: " + known.issued() + "\n")
        .append("authority: " + invited.authority().hex() + "\n")
        .toString();
  }

  private KnownRelays parse(String text) {
    Map<String, String> fields = new HashMap<>();
    Map<String, HostPort> listed = new LinkedHashMap<>();
    for (String line : text.lines().toList()) {
      List<String> words = Splitter.on(' ').omitEmptyStrings().splitToList(line.strip());
      if (words.size() == 3 && words.get(0).equals("relay:")) {
        listed.put(words.get(2), HostPort.parse(words.get(1)));
      } else if (words.size() == 2) {
        fields.put(words.get(0), words.get(1));
      }
      String format = fields.getOrDefault("format:", FORMAT);
      if (!format.equals(FORMAT)) {
        throw new WireException(
            "CONFLICT",
            "%s has format %s, and this program reads format %s."
                .formatted(home.directory().resolve(FILE), format, FORMAT),
            "Upgrade the agent, or delete that file.");
      }
    }
    return new KnownRelays(
        new KnownRelays.Invited(
            new Fingerprint(fields.getOrDefault("authority:", "")),
            HostPort.parse(fields.getOrDefault("token-address:", "")),
            fields.getOrDefault("token-relay:", ""),
            AddressScope.valueOf(fields.getOrDefault("token-reach:", ""))),
        Long.parseLong(fields.getOrDefault("issued:", "")),
        listed);
  }
}
