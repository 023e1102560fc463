package dev.culvert.worker.sources.statements;

/** The SQL that one kind of database speaks, as far as the read-only check must know it. */
public interface Syntax {
  /** Without {@code markers}, a database that has its own use for {@code ?} may keep it. */
  Lexer lexer(String query, boolean markers);

  /**
   * Refuses whatever this database's SELECT can do besides read.
   *
   * @param main the index at which the query begins, after its WITH clause if it has one
   */
  void check(SqlTokens tokens, int main);
}
