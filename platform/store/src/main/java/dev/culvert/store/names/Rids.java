package dev.culvert.store.names;

import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Identifiers of the form {@code ri.KIND.ONTOLOGY.RANDOM}. A rid names its ontology, which is why a
 * command that is given one needs no other.
 */
public final class Rids {
  private static final String ONTOLOGY = "ri.ontology.";
  private static final Pattern RID =
      Pattern.compile("ri\\.[a-z-]+\\.([0-9a-f]{10})\\.[0-9a-f]{20}");
  private static final SecureRandom RANDOM = new SecureRandom();

  private Rids() {}

  /** A new rid. The kind is a word such as {@code build} or {@code publish-key}. */
  public static String create(String kind, String ontologyRid) {
    return "ri." + kind + "." + ontologyRid.substring(ONTOLOGY.length()) + "." + hex(10);
  }

  /** The id that one cause shares with all the builds, changes and runs that follow from it. */
  public static String newChain(String ontologyRid) {
    return create("chain", ontologyRid);
  }

  public static String newOntology() {
    return ONTOLOGY + hex(5);
  }

  public static String newAdminToken() {
    return "ri.token.admin." + hex(10);
  }

  /** The rid of the ontology that this text names, if the text is a rid. */
  public static Optional<String> ontologyOf(String text) {
    Matcher matcher = RID.matcher(text);
    return matcher.matches() ? Optional.of(ONTOLOGY + matcher.group(1)) : Optional.empty();
  }

  /** A name as typed, made fit for a text column: PostgreSQL refuses NUL, even in a search. */
  public static String printable(String typed) {
    return typed.replace('\0', '\uFFFD');
  }

  private static String hex(int bytes) {
    byte[] random = new byte[bytes];
    RANDOM.nextBytes(random);
    return HexFormat.of().formatHex(random);
  }
}
