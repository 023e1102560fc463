package dev.culvert.server.console.parts;

import dev.culvert.server.console.Visit;
import dev.culvert.store.database.Database;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;

/**
 * One page of a list that can be searched.
 *
 * @param page counts from 1
 * @param total how many entries match the search
 */
public record Slice<T>(List<T> items, String search, int page, int total) {
  public static final int SIZE = 50;

  /** The page that the parameters {@code q} and {@code page} ask for, or else the last. */
  public static <T> Slice<T> of(Visit visit, List<T> all, Function<T, String> name) {
    String search = visit.query("q").strip();
    String wanted = search.toLowerCase(Locale.ROOT);
    List<T> found =
        all.stream()
            .filter(each -> name.apply(each).toLowerCase(Locale.ROOT).contains(wanted))
            .toList();
    int last = Math.max(1, (found.size() + SIZE - 1) / SIZE);
    int page = (int) Math.min(last, visit.call().number("page", 1, 1, Integer.MAX_VALUE));
    return new Slice<>(
        found.subList((page - 1) * SIZE, Math.min(found.size(), page * SIZE)),
        search,
        page,
        found.size());
  }

  /** Of the resources of one kind. Only those on the page need to be looked into. */
  public static Slice<Resource> of(Visit visit, Database database, ResourceKind kind) {
    return of(
        visit,
        database.query(handle -> Resources.list(handle, visit.scope().ontologyRid(), kind)),
        Resource::apiName);
  }

  public <U> Slice<U> map(Function<T, U> describe) {
    return new Slice<>(items.stream().map(describe).toList(), search, page, total);
  }

  /** Whether the list has nothing at all, as opposed to nothing that matches. */
  public boolean isBlank() {
    return total == 0 && search.isEmpty();
  }

  public int first() {
    return (page - 1) * SIZE + 1;
  }

  public int last() {
    return first() + items.size() - 1;
  }
}
