package dev.culvert.server.console.overview;

import dev.culvert.server.console.parts.State;
import dev.culvert.store.resources.ResourceKind;

/**
 * A resource in the lineage graph. A dataset and what writes it are one node.
 *
 * @param kind with {@code name}, says which page the node leads to
 */
public record Node(String rid, ResourceKind kind, String name, State state) {}
