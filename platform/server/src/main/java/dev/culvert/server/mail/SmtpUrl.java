package dev.culvert.server.mail;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.proto.wire.HostPort;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.net.URLDecoder;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Where the mail server is, how the link to it is protected, and who logs in. */
public record SmtpUrl(HostPort server, Security security, @Nullable String user) {
  /** How the link is protected. There is no falling back from one to another. */
  public enum Security {
    NONE,
    STARTTLS,
    TLS
  }

  /** A login is never sent in the clear, so {@code smtp://USER@HOST} asks for STARTTLS too. */
  public static SmtpUrl parse(String text) {
    Matcher url =
        Pattern.compile(
                "(?i)(smtp|smtp\\+starttls|smtps)://(?:(.+)@)?([^@/?#]+?)(?::([0-9]{1,6}))?/?")
            .matcher(text.strip());
    // No message quotes the text, which may hold a password.
    if (!url.matches()) {
      throw invalid(
          "is not the URL of a mail server",
          "Write smtp://HOST:PORT, smtp+starttls://USER@HOST:PORT or smtps://USER@HOST:PORT.");
    }
    String user = url.group(2);
    if (user != null && user.contains(":")) {
      throw invalid(
          "holds a password, which every user of this machine could see",
          "Give it in --smtp-password-file or CULVERT_SMTP_PASSWORD.");
    }
    Security security =
        switch (url.group(1).toLowerCase(Locale.ROOT)) {
          case "smtps" -> Security.TLS;
          case "smtp+starttls" -> Security.STARTTLS;
          default -> user == null ? Security.NONE : Security.STARTTLS;
        };
    int usualPort =
        switch (security) {
          case NONE -> 25;
          case STARTTLS -> 587;
          case TLS -> 465;
        };
    try {
      return new SmtpUrl(
          new HostPort(
              url.group(3), url.group(4) == null ? usualPort : Integer.parseInt(url.group(4))),
          security,
          user == null ? null : URLDecoder.decode(user.replace("+", "%2B"), UTF_8));
    } catch (IllegalArgumentException e) {
      throw invalid(
          "has a host, port or user that cannot be read",
          "Write smtp://USER@HOST:PORT, with a % in the user's name as %25.");
    }
  }

  private static CulvertException invalid(String problem, String hint) {
    return new CulvertException(ErrorCode.INVALID_ARGUMENT, "--smtp " + problem, hint);
  }
}
