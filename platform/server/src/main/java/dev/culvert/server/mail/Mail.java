package dev.culvert.server.mail;

import java.time.Instant;
import java.util.List;
import java.util.UUID;

/**
 * A plain-text message. Its subject and text may be any text at all.
 *
 * @param id the same for every attempt to send it, so that a mailbox can drop a repeat
 */
public record Mail(UUID id, Instant date, List<Address> to, String subject, String text) {
  public static Mail of(Instant date, List<Address> to, String subject, String text) {
    return new Mail(UUID.randomUUID(), date, to, subject, text);
  }
}
