package dev.culvert.proto.trust;

import com.google.common.base.Preconditions;
import java.security.cert.X509Certificate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.security.auth.x500.X500Principal;

/** A relay's name, which the authority writes into the subject of the certificate that it shows. */
public final class RelayNames {
  private static final String NAME = "[A-Za-z0-9][A-Za-z0-9._-]{0,127}";
  private static final String PREFIX = "CN=Culvert relay ";
  private static final Pattern SUBJECT = Pattern.compile(PREFIX + "(" + NAME + ")");

  private RelayNames() {}

  public static X500Principal subject(String name) {
    Preconditions.checkArgument(name.matches(NAME), "'%s' cannot be a relay's name", name);
    return new X500Principal(PREFIX + name);
  }

  /** Empty if it has none. The caller must have checked who signed the certificate. */
  public static String of(X509Certificate certificate) {
    Matcher subject = SUBJECT.matcher(certificate.getSubjectX500Principal().getName());
    return subject.matches() ? subject.group(1) : "";
  }
}
