package dev.culvert.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.CommandFailure;
import dev.culvert.server.mail.Address;
import dev.culvert.server.mail.Mailer;
import dev.culvert.server.mail.SmtpUrl;
import dev.culvert.store.connectivity.PemText;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of {@code serve} that say how mail is sent. */
final class MailOptions {
  private static final String PASSWORD = "CULVERT_SMTP_PASSWORD";

  @Option(
      names = "--smtp",
      paramLabel = "URL",
      description =
          "The mail server: smtp://HOST:PORT, or smtp+starttls:// or smtps:// with an optional USER@.")
  private @Nullable String smtp;

  @Option(names = "--mail-from", paramLabel = "ADDRESS", description = "The sender of all mail.")
  private @Nullable String from;

  @Option(
      names = "--smtp-password-file",
      paramLabel = "F",
      description = "Holds USER's password; or set " + PASSWORD + ".")
  private @Nullable String passwordFile;

  @Option(
      names = "--smtp-ca",
      paramLabel = "F",
      description = "The PEM certificate of the mail server's private CA.")
  private @Nullable String authorities;

  /** Null if no mail server was named. */
  @Nullable Mailer mailer(Cli cli) {
    if (smtp == null && from == null && passwordFile == null && authorities == null) {
      return null;
    }
    if (smtp == null || from == null) {
      throw invalid("mail needs both --smtp and --mail-from", "Add the one that is missing.");
    }
    SmtpUrl url = SmtpUrl.parse(smtp);
    if (url.user() == null && passwordFile != null) {
      throw invalid(
          "--smtp-password-file is given, but --smtp names no user",
          "Write smtp+starttls://USER@HOST:PORT.");
    }
    if (url.security() == SmtpUrl.Security.NONE && authorities != null) {
      throw invalid(
          "--smtp-ca is given, but --smtp asks for no TLS",
          "Write smtp+starttls://HOST:PORT or smtps://HOST:PORT.");
    }
    return new Mailer(
        url,
        url.user() == null ? null : password(cli),
        authorities == null ? null : PemText.normal(cli.readText(authorities)).getBytes(UTF_8),
        Address.of(from),
        Mailer.PATIENCE);
  }

  private String password(Cli cli) {
    return (passwordFile == null
            ? cli.environment().variable(PASSWORD)
            : Optional.of(cli.readText(passwordFile)))
        .filter(password -> !password.isEmpty())
        .orElseThrow(
            () ->
                invalid(
                    "--smtp names a user, but there is no password",
                    "Give it in --smtp-password-file or " + PASSWORD + "."));
  }

  private static CommandFailure invalid(String message, String hint) {
    return new CommandFailure("INVALID_ARGUMENT", message, hint);
  }
}
