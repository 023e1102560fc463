package dev.culvert.server.definitions;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** Every kind of definition that the server's features have registered. */
public final class DefinitionKinds {
  private final Map<String, DefinitionKind<?, ?>> byName = new HashMap<>();

  public void add(DefinitionKind<?, ?> kind) {
    checkArgument(
        byName.putIfAbsent(kind.name(), kind) == null, "two kinds are named %s", kind.name());
  }

  /** By the name that users write. */
  public Optional<DefinitionKind<?, ?>> find(String name) {
    return Optional.ofNullable(byName.get(name));
  }
}
