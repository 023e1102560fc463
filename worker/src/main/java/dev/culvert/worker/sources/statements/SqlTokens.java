package dev.culvert.worker.sources.statements;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.worker.sources.statements.SqlToken.Kind;
import java.util.List;

/** The tokens of a text that holds no inner semicolon and whose parentheses balance. */
public final class SqlTokens {
  public static final int TOP_LEVEL = -1;

  private final String query;
  private final List<SqlToken> tokens;
  private final SqlToken nothing;
  private final int[] enclosing;
  private final int[] closing;

  /** Leaves out hints, and semicolons before and after the statement. */
  public SqlTokens(String query, List<SqlToken> all) {
    this.query = query;
    this.tokens = trim(all.stream().filter(token -> token.kind() != Kind.HINT).toList());
    this.nothing = new SqlToken(Kind.NOTHING, query.length(), query.length(), "", "");
    this.enclosing = new int[tokens.size()];
    this.closing = new int[tokens.size()];
    int open = TOP_LEVEL;
    for (int i = 0; i < tokens.size(); i++) {
      enclosing[i] = open;
      if (get(i).is('(')) {
        open = i;
      } else if (get(i).is(')')) {
        if (open == TOP_LEVEL) {
          throw refuse(Refusal.UNOPENED, i);
        }
        closing[open] = i;
        open = enclosing[open];
      } else if (get(i).is(';') && !get(i + 1).is(';')) {
        throw refuse(Refusal.SECOND_STATEMENT, i + 1);
      }
    }
    if (open != TOP_LEVEL) {
      throw refuse(Refusal.UNCLOSED, open);
    }
  }

  public int size() {
    return tokens.size();
  }

  /** Any index may be asked for, so that a rule can look around without minding the ends. */
  public SqlToken get(int index) {
    return index >= 0 && index < tokens.size() ? tokens.get(index) : nothing;
  }

  /** The parenthesis that the token stands inside, or {@link #TOP_LEVEL}. */
  public int enclosing(int index) {
    return enclosing[index];
  }

  /** The index after the parenthesis that closes the one at {@code open}. */
  int after(int open) {
    return closing[open] + 1;
  }

  /** The next token at the same depth, or the parenthesis that ends that depth. */
  public int next(int index) {
    return get(index).is('(') ? after(index) : index + 1;
  }

  /** The token before at the same depth, taking parentheses by their opening one; -1 if none. */
  int before(int index) {
    if (get(index - 1).is(')')) {
      return enclosing[index - 1];
    }
    return get(index - 1).is('(') ? -1 : index - 1;
  }

  String place(int index) {
    return Refusal.place(query, get(index).start());
  }

  /** Refuses the query if these keywords follow each other from {@code index}. */
  public void forbid(Refusal refusal, int index, String... phrase) {
    for (int i = 0; i < phrase.length; i++) {
      if (!get(index + i).is(phrase[i])) {
        return;
      }
    }
    throw refusal.at(query, get(index).start(), get(index + phrase.length - 1).end());
  }

  public CulvertException refuse(Refusal refusal, int index) {
    return refusal.at(query, get(index).start(), get(index).end());
  }

  private static List<SqlToken> trim(List<SqlToken> tokens) {
    int from = 0;
    int to = tokens.size();
    while (from < to && tokens.get(from).is(';')) {
      from++;
    }
    while (from < to && tokens.get(to - 1).is(';')) {
      to--;
    }
    return tokens.subList(from, to);
  }
}
