package dev.culvert.worker.sources.statements;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.worker.sources.statements.Token.Kind;
import java.util.List;

/**
 * A user's query that has been found to be one SELECT that only reads.
 *
 * <p>Its text is rebuilt from the tokens that were checked. It has no semicolon, its parentheses
 * balance and its comments are blanked, so it can stand inside {@code COPY (...)} or a subquery,
 * and no driver or server can end a comment elsewhere than the check did. Lines keep their numbers.
 *
 * <p>What a view or a user's own function does is out of sight here, and is left to the transaction
 * that the query runs in.
 */
public final class Select {
  private static final String BYTE_ORDER_MARK = "\uFEFF";

  private final String query;
  private final List<Token> tokens;

  private Select(Syntax syntax, String text, boolean markers) {
    query = text.startsWith(BYTE_ORDER_MARK) ? text.substring(1) : text;
    List<Token> all =
        switch (syntax) {
          case POSTGRES -> new PostgresLexer(query, markers).readAll();
          case MYSQL -> new MySqlLexer(query).readAll();
          case SQL_SERVER -> new SqlServerLexer(query).readAll();
        };
    Tokens statement = new Tokens(query, all);
    int main = QueryShape.check(statement);
    switch (syntax) {
      case POSTGRES -> PostgresRules.check(statement);
      case MYSQL -> MySqlRules.check(statement);
      case SQL_SERVER -> SqlServerRules.check(statement, main);
    }
    tokens = all.stream().filter(token -> !token.is(';')).toList();
  }

  /**
   * Checks an APPEND query: each {@code ?} is a marker, and PostgreSQL's operator is {@code ??}.
   *
   * @throws CulvertException {@code QUERY_NOT_READ_ONLY}, with the place and the reason
   */
  public static Select withMarkers(Syntax syntax, String query) {
    return new Select(syntax, query, true);
  }

  /**
   * Checks a query in which nothing is bound, so that {@code ?} is PostgreSQL's operator.
   *
   * @throws CulvertException {@code QUERY_NOT_READ_ONLY}, with the place and the reason, or {@code
   *     INVALID_DEFINITION} for a {@code ?} in another syntax
   */
  public static Select withoutMarkers(Syntax syntax, String query) {
    Select select = new Select(syntax, query, false);
    for (Token token : select.tokens) {
      if (token.kind() == Kind.MARKER) {
        throw CulvertException.invalidDefinition(
            "The query has a ? at %s, but a SNAPSHOT import binds nothing"
                .formatted(Refusal.place(select.query, token.start())),
            "Write a value there, or set importMode to APPEND and give incremental.");
      }
    }
    return select;
  }

  public int markers() {
    return (int) tokens.stream().filter(token -> token.kind() == Kind.MARKER).count();
  }

  /** The text for the server, of a query that has no marker. */
  public String text() {
    if (markers() > 0) {
      throw new IllegalStateException("The query's markers need a value");
    }
    return render("");
  }

  /**
   * The text for the server, with {@code literal} for each marker. Send it by COPY or a plain
   * statement with escape processing off: a prepared one would look for markers of its own.
   */
  public String withLiteral(String literal) {
    // The spaces keep a literal from joining its neighbours, as -1 would in "a-?".
    return render(" " + literal + " ");
  }

  private String render(String marker) {
    StringBuilder sql = new StringBuilder();
    int end = 0;
    for (Token token : tokens) {
      for (int i = end; i < token.start(); i++) {
        char skipped = query.charAt(i);
        sql.append(skipped == '\n' || skipped == '\r' ? skipped : ' ');
      }
      sql.append(token.kind() == Kind.MARKER ? marker : token.sql());
      end = token.end();
    }
    return sql.toString();
  }
}
