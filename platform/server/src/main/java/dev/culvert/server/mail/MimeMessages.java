package dev.culvert.server.mail;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import jakarta.mail.Message;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.internet.InternetAddress;
import jakarta.mail.internet.MimeMessage;
import java.util.Base64;
import java.util.Date;

/** Gives a mail the form in which it travels. */
final class MimeMessages {
  /** Of up to four bytes each, which keeps an encoded word within its 75 characters. */
  private static final int CHARACTERS_IN_WORD = 9;

  private MimeMessages() {}

  static MimeMessage compose(Session session, Address from, Mail mail) throws MessagingException {
    MimeMessage message =
        new MimeMessage(session) {
          @Override
          protected void updateMessageID() throws MessagingException {
            setHeader("Message-ID", "<" + mail.id() + "@" + from.domain() + ">");
          }
        };
    message.setFrom(new InternetAddress(from.text()));
    for (Address each : mail.to().stream().distinct().toList()) {
      message.addRecipient(Message.RecipientType.TO, new InternetAddress(each.text()));
    }
    message.setSentDate(Date.from(mail.date()));
    message.setHeader("Subject", subject(mail.subject()));
    message.setHeader("Auto-Submitted", "auto-generated");
    message.setText(mail.text(), UTF_8.name());
    message.saveChanges();
    return message;
  }

  /**
   * Jakarta Mail leaves all ASCII as it is, even a word too long for a line, or one that a reader
   * would decode as if it were encoded.
   */
  private static String subject(String text) {
    String line = text.replaceAll("(\\R|\\p{Cc})+", " ");
    if (line.matches("[ -~]{0,900}") && !line.contains("=?")) {
      return line;
    }
    return Lists.partition(
            line.codePoints().mapToObj(Character::toString).toList(), CHARACTERS_IN_WORD)
        .stream()
        .map(part -> Base64.getEncoder().encodeToString(String.join("", part).getBytes(UTF_8)))
        .map(encoded -> "=?UTF-8?B?" + encoded + "?=")
        .collect(joining("\r\n "));
  }
}
