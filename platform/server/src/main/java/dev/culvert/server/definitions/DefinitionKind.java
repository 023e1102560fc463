package dev.culvert.server.definitions;

import dev.culvert.store.resources.Loss;
import java.util.List;
import java.util.function.Supplier;
import org.jdbi.v3.core.Handle;

/**
 * A kind of thing that users define, as a {@link DefinitionSet} checks and saves it.
 *
 * @param <D> its definition
 * @param <R> the reply to a put
 */
public interface DefinitionKind<D, R> {
  /** As users write it, such as {@code objectType}. */
  String name();

  Class<D> definitionClass();

  Outline outline(D definition);

  /**
   * Asks what is slow to answer, such as a source or DuckDB, while no lock is held. It writes
   * nothing. What the definition needs from the set has been prepared, but is not stored.
   */
  Put<R> prepare(DefinitionSet set, D definition);

  /**
   * A definition's place among the others.
   *
   * @param apiName unique within its kind
   * @param defines the resources that its put creates or replaces
   * @param needs those that it names, by apiName or rid
   */
  record Outline(String apiName, List<ResourceName> defines, List<ResourceName> needs) {}

  /**
   * A put that is ready for the set's transaction, in which the ontology's definitions are locked
   * unless it is alone and defines no resource.
   */
  interface Put<R> {
    /** Gives up what another put may take over, such as a dataset. Runs before any is stored. */
    default void release(Handle handle) {}

    /** Runs after the puts of what it needs. */
    Result<R> store(Handle handle);
  }

  /** Both are asked once the whole set is stored, still in its transaction. */
  record Result<R>(Supplier<List<Loss>> losses, Supplier<R> reply) {
    /** Of a put that can lose nothing. */
    public static <R> Result<R> of(Supplier<R> reply) {
      return new Result<>(List::of, reply);
    }
  }
}
