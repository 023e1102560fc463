package dev.culvert.agent.home;

import dev.culvert.proto.wire.HostPort;
import dev.culvert.proto.wire.WireException;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The targets that the site lets the agent dial. It is a text file that people may edit, read anew
 * for each dial. Targets are compared as they are spelled: a name does not allow its address.
 */
public final class AllowList {
  private static final String FILE = "allow.txt";
  private static final String HEADER =
      "# Culvert allow list, format 1: one HOST:PORT a line. A change applies at once.";
  private static final Pattern FORMAT = Pattern.compile("\\s*# Culvert allow list, format (\\d+)");

  private final Home home;

  /** A line that cannot be read allows nothing, and is described in {@code problems}. */
  public record Contents(Set<HostPort> targets, List<String> problems) {}

  public AllowList(Home home) {
    this.home = home;
  }

  public Contents read() {
    Set<HostPort> targets = new LinkedHashSet<>();
    List<String> problems = new ArrayList<>();
    List<String> lines = lines();
    for (int i = 0; i < lines.size(); i++) {
      try {
        if (!entry(lines.get(i)).isEmpty()) {
          targets.add(HostPort.parse(entry(lines.get(i))));
        }
      } catch (IllegalArgumentException e) {
        problems.add(
            "Line "
                + (i + 1)
                + " of "
                + home.directory().resolve(FILE)
                + " is ignored: "
                + e.getMessage()
                + ".");
      }
    }
    return new Contents(targets, problems);
  }

  /** Returns whether the list changed. */
  public boolean allow(HostPort target) {
    return edit(
        lines ->
            lines.stream().noneMatch(line -> names(line, target)) && lines.add(target.toString()));
  }

  /** Returns whether the list changed. */
  public boolean disallow(HostPort target) {
    return edit(lines -> lines.removeIf(line -> names(line, target)));
  }

  private boolean edit(Predicate<List<String>> change) {
    try (FileChannel lock =
        home.open(home.directory().resolve(".allow.lock"), StandardOpenOption.WRITE)) {
      lock.lock();
      List<String> lines = new ArrayList<>(lines());
      boolean changed = change.test(lines);
      if (changed) {
        home.write(FILE, String.join("\n", lines) + "\n");
      }
      return changed;
    } catch (IOException e) {
      throw home.trouble("change " + FILE, e);
    }
  }

  private List<String> lines() {
    String text = home.read(FILE).orElse(HEADER);
    Matcher format = FORMAT.matcher(text);
    if (format.lookingAt() && !format.group(1).equals("1")) {
      // Its lines may mean something else, such as a limit on the line before.
      throw new WireException(
          "CONFLICT",
          home.directory().resolve(FILE)
              + " has format "
              + format.group(1)
              + ", and this agent reads format 1.",
          "Upgrade the agent.");
    }
    return text.lines().toList();
  }

  private static String entry(String line) {
    return line.replaceFirst("#.*", "").replaceAll("^\\h+|\\h+$", "");
  }

  private static boolean names(String line, HostPort target) {
    try {
      return HostPort.parse(entry(line)).equals(target);
    } catch (IllegalArgumentException e) {
      return false;
    }
  }
}
