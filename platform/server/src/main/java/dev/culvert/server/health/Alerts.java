package dev.culvert.server.health;

import dev.culvert.server.mail.Address;
import dev.culvert.server.mail.Mail;
import dev.culvert.store.resources.Resource;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;

/** Words the mail about a check. */
final class Alerts {
  private Alerts() {}

  static Mail of(
      String ontology, Resource resource, CheckState state, List<Address> to, Instant now) {
    String subject =
        "[Culvert] %s: %s of %s in %s"
            .formatted(state.status(), state.check().label(), resource.described(), ontology);
    String text =
        """
        The check %s of %s, in the ontology "%s", went from %s to %s at %s.

        Detail: %s

        See all its checks: culvert health show %s
        """
            .formatted(
                state.check().label(),
                resource.described(),
                ontology,
                state.told(),
                state.status(),
                state.since().truncatedTo(ChronoUnit.SECONDS),
                state.detail(),
                resource.rid());
    return Mail.of(now, to, subject, text);
  }
}
