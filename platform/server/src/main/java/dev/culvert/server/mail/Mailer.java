package dev.culvert.server.mail;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Throwables;
import dev.culvert.store.connectivity.StrayCharacters;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.MimeMessage;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManagerFactory;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;
import org.eclipse.angus.mail.smtp.SMTPSendFailedException;
import org.jspecify.annotations.Nullable;

/** Hands mail to the platform's mail server. Thread-safe. */
public final class Mailer {
  public static final Duration PATIENCE = Duration.ofSeconds(30);

  private final SmtpUrl url;
  private final @Nullable String password;
  private final Address from;
  private final Session session;

  /**
   * Connects to nothing yet.
   *
   * @param authorities PEM certificates to trust in place of the system's
   * @param patience for connecting, and for each read and write
   */
  public Mailer(
      SmtpUrl url,
      @Nullable String password,
      byte @Nullable [] authorities,
      Address from,
      Duration patience) {
    this.url = url;
    this.password = password;
    this.from = from;
    Properties settings = new Properties();
    for (String timeout : List.of("connectiontimeout", "timeout", "writetimeout")) {
      settings.setProperty("mail.smtp." + timeout, Long.toString(patience.toMillis()));
    }
    String startTls = Boolean.toString(url.security() == SmtpUrl.Security.STARTTLS);
    settings.setProperty("mail.smtp.starttls.enable", startTls);
    settings.setProperty("mail.smtp.starttls.required", startTls);
    settings.setProperty(
        "mail.smtp.ssl.enable", Boolean.toString(url.security() == SmtpUrl.Security.TLS));
    settings.setProperty("mail.smtp.ssl.checkserveridentity", "true");
    settings.setProperty("mail.smtp.socketFactory.fallback", "false");
    settings.setProperty("mail.smtp.auth", Boolean.toString(url.user() != null));
    // The message is accepted by then, and a missing goodbye must not have it sent again.
    settings.setProperty("mail.smtp.quitwait", "false");
    if (authorities != null) {
      settings.put("mail.smtp.ssl.socketFactory", trusting(authorities));
    }
    session = Session.getInstance(settings);
  }

  /**
   * Returns once the server has accepted the mail for all of its recipients. It waits for the
   * network, so call it outside any transaction, or use the {@link Outbox}.
   *
   * @throws CulvertException retryable, unless the server refused this mail or a recipient for good
   */
  public void send(Mail mail) {
    boolean accepted = false;
    try (Transport transport = session.getTransport("smtp")) {
      MimeMessage message = MimeMessages.compose(session, from, mail);
      transport.connect(url.server().host(), url.server().port(), url.user(), password);
      transport.sendMessage(message, message.getAllRecipients());
      accepted = true;
    } catch (MessagingException e) {
      if (!accepted) {
        throw explain(e);
      }
    }
  }

  private CulvertException explain(MessagingException thrown) {
    String server = "the mail server " + url.server();
    String cause =
        String.valueOf(Throwables.getRootCause(thrown).getMessage())
            .strip()
            .replaceAll("\\p{Cntrl}+", " ");
    List<Throwable> causes = Throwables.getCausalChain(thrown);
    if (thrown instanceof AuthenticationFailedException) {
      return passing(
          server + " refused the login: " + cause,
          "Check the user in --smtp, and the password."
              + StrayCharacters.hint(requireNonNullElse(password, "")),
          thrown);
    }
    if (causes.stream().anyMatch(SSLException.class::isInstance)) {
      return passing(
          "TLS to " + server + " failed: " + cause,
          "Give --smtp the name that is in the server's certificate, and a private CA in --smtp-ca.",
          thrown);
    }
    if (causes.stream().anyMatch(Mailer::isFinal)) {
      return new CulvertException(
          ErrorCode.FORBIDDEN,
          server + " refused the mail: " + cause,
          "Check the recipients, and that the server lets --mail-from send to them.",
          thrown);
    }
    return passing(
        server + " did not take the mail: " + cause, "Check that server, and --smtp.", thrown);
  }

  /** In SMTP a reply from 400 to 499 means "later", and one from 500 up means "never". */
  private static boolean isFinal(Throwable cause) {
    return (cause instanceof SMTPAddressFailedException recipient
            && recipient.getReturnCode() >= 500)
        || (cause instanceof SMTPSendFailedException message && message.getReturnCode() >= 500);
  }

  private static CulvertException passing(String message, String hint, Throwable cause) {
    return CulvertException.retryable(ErrorCode.UNAVAILABLE, message, hint, cause);
  }

  private static SSLSocketFactory trusting(byte[] pem) {
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      for (Certificate each :
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(pem))) {
        store.setCertificateEntry("authority-" + store.size(), each);
      }
      if (store.size() == 0) {
        throw new CertificateException("the file is empty");
      }
      TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
      trust.init(store);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trust.getTrustManagers(), null);
      return context.getSocketFactory();
    } catch (GeneralSecurityException | IOException e) {
      throw new CulvertException(
          ErrorCode.INVALID_ARGUMENT,
          "--smtp-ca holds no certificate: " + e.getMessage(),
          "Give a PEM file that starts with -----BEGIN CERTIFICATE-----.",
          e);
    }
  }
}
