package dev.culvert.objects.types;

import dev.culvert.store.json.Json;
import dev.culvert.store.resources.Resource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jdbi.v3.core.Handle;

/**
 * What each version of a type asks of its sync, beyond its definition. One sync may take the
 * objects over several versions.
 */
public final class Redefinitions {
  /** The new name of each property that has one, by its name in the version before. */
  record Renames(Map<String, String> newNames) {}

  private Redefinitions() {}

  static void recordRenames(Handle handle, Resource type, Map<String, String> newNames) {
    handle.execute(
        "INSERT INTO object_redefinition (type_rid, version, renames) VALUES (?, ?, ?)",
        type.rid(),
        type.version(),
        Json.write(new Renames(newNames)));
  }

  static void recordForce(Handle handle, Resource type) {
    handle.execute(
        """
        INSERT INTO object_redefinition (type_rid, version, forced) VALUES (?, ?, true)
        ON CONFLICT (type_rid, version) DO UPDATE SET forced = true
        """,
        type.rid(),
        type.version());
  }

  /** Whether this version's losses have been accepted. */
  public static boolean isForced(Handle handle, Resource type) {
    return handle
        .select(
            "SELECT forced FROM object_redefinition WHERE type_rid = ? AND version = ?",
            type.rid(),
            type.version())
        .mapTo(boolean.class)
        .findOne()
        .orElse(false);
  }

  /** The names that a layout's slots have after the renames up to the type's version. */
  static List<String> slotNames(Handle handle, Resource type, TypeLayout layout) {
    List<String> names = new ArrayList<>(layout.slotNames());
    handle
        .select(
            """
            SELECT version, renames FROM object_redefinition
            WHERE type_rid = ? AND version > ? AND version <= ? AND renames IS NOT NULL
            ORDER BY version
            """,
            type.rid(),
            layout.version(),
            type.version())
        .map(
            (row, context) -> Map.entry(row.getLong(1), Json.read(row.getString(2), Renames.class)))
        .forEach(step -> names.replaceAll(name -> renamed(name, step.getValue(), step.getKey())));
    return names;
  }

  /** A slot whose name is given to another still needs one, for the history that it holds. */
  private static String renamed(String name, Renames renames, long version) {
    boolean taken = renames.newNames().containsValue(name);
    return renames
        .newNames()
        .getOrDefault(name, taken ? name + " (before version " + version + ")" : name);
  }
}
