package dev.culvert.server.console;

import dev.culvert.store.access.Role;
import dev.culvert.store.resources.ResourceKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;

/**
 * The console's menu. An entry's section also names its icon and its message, {@code nav.SECTION}.
 */
public final class Menu {
  /** The headings, from the top. */
  public enum Group {
    CONNECT,
    SHAPE,
    USE;

    public String messageKey() {
      return "nav.group." + name().toLowerCase(Locale.ROOT);
    }
  }

  private record Item(Group group, int position, String section, Role role) {}

  private final List<Item> items = new ArrayList<>();

  /** Adds a kind's pages, for developers. Lower positions come first within the group. */
  public void add(Group group, int position, ResourceKind kind) {
    add(group, position, Addresses.section(kind), Role.DEVELOPER);
  }

  public void add(Group group, int position, String section, Role role) {
    items.add(new Item(group, position, section, role));
  }

  public boolean covers(ResourceKind kind) {
    return items.stream().anyMatch(item -> item.section().equals(Addresses.section(kind)));
  }

  List<String> sections(Group group, Predicate<Role> allowed) {
    return items.stream()
        .filter(item -> item.group() == group && allowed.test(item.role()))
        .sorted(Comparator.comparingInt(Item::position))
        .map(Item::section)
        .toList();
  }
}
