package dev.culvert.server.agents;

import dev.culvert.proto.trust.Invitation;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The archive that a site installs, with its checksum in a file beside it. */
public record SitePackage(Path file) {
  private static final String NAME = "culvert-agent.tar.gz";

  /** Where to get the package, and the two shell lines that upgrade an enrolled box to it. */
  public record Offer(String url, String sha256, List<String> upgradeSteps) {}

  public static SitePackage in(Path directory) {
    return new SitePackage(directory.resolve(NAME));
  }

  /** The token goes through a shell built-in and a pipe, and so into no process's arguments. */
  List<String> installSteps(Invitation token) {
    String sha256 = sha256();
    return List.of(
        fetch(token.relay(), sha256),
        "printf %s " + token.encode() + " | " + folder(sha256) + "/install enroll",
        folder(sha256) + "/install start");
  }

  Offer offer(HostPort relay) {
    String sha256 = sha256();
    return new Offer(
        url(relay), sha256, List.of(fetch(relay, sha256), folder(sha256) + "/install start"));
  }

  /**
   * curl cannot know the platform's authority, so the checksum is what is trusted. It is checked
   * whether or not the download worked, which lets the line serve for a package carried in by hand.
   */
  private static String fetch(HostPort relay, String sha256) {
    return "curl -fsSkgO --connect-timeout 20 '"
        + url(relay)
        + "'; echo '"
        + sha256
        + "  "
        + NAME
        + "' | sha256sum -c && mkdir -p "
        + folder(sha256)
        + " && tar -xzf "
        + NAME
        + " -C "
        + folder(sha256)
        + " --strip-components 1";
  }

  private static String url(HostPort relay) {
    return "https://" + relay + "/" + NAME;
  }

  /** Named for the checksum, so the later lines find nothing to run unless the first passed. */
  private static String folder(String sha256) {
    return "~/culvert-agent-" + sha256.substring(0, 8);
  }

  private String sha256() {
    try {
      return Files.readString(file.resolveSibling(NAME + ".sha256")).substring(0, 64);
    } catch (IOException e) {
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "the agent's package is missing from " + file.getParent(),
          "Install or build the platform again.",
          e);
    }
  }
}
