package dev.culvert.store.resources;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import dev.culvert.store.access.Audit;
import dev.culvert.store.access.Scope;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.names.Rids;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/**
 * Something that a put or a delete would destroy or break. Each kind of resource finds its own, and
 * the transaction {@link #check checks} them together, however many definitions it changes.
 *
 * @param changed what is put or deleted
 * @param effect follows "would", as in {@code discard its 3 rows}
 */
public record Loss(Resource changed, String effect) {
  private static final int MOST_NAMED = 20;
  private static final String FORCE_HINT =
      "Nothing was changed. To do it anyway, add --force (in the API, force=true).";

  /** Fails the transaction with CONFLICT or, if the caller forces it, audits the losses. */
  public static void check(Handle handle, Scope scope, List<Loss> losses) {
    Map<Resource, List<Loss>> byResource =
        losses.stream().collect(groupingBy(Loss::changed, LinkedHashMap::new, Collectors.toList()));
    if (!losses.isEmpty() && !scope.force()) {
      throw new CulvertException(
          ErrorCode.CONFLICT,
          byResource.entrySet().stream()
              .map(
                  each ->
                      "this change to "
                          + each.getKey().described()
                          + " would "
                          + effects(each.getValue()))
              .collect(joining("; ")),
          FORCE_HINT);
    }
    byResource.forEach(
        (resource, its) ->
            Audit.record(
                handle,
                scope,
                resource.kind().slug() + ".force",
                resource.rid(),
                Rids.printable(resource.apiName() + ": " + effects(its))));
  }

  /** The loss of a definition downstream, which works until this change. */
  public static Loss breaking(Resource changed, Resource downstream, String why) {
    return new Loss(changed, "break " + downstream.described() + " (" + why + ")");
  }

  /** Whether this is the refusal of {@link #check}, which force would lift. */
  public static boolean caused(Failure failure) {
    return failure.hint().equals(FORCE_HINT);
  }

  /** A number with its noun, as in {@code 1 row} and {@code 1,200 rows}. */
  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  private static String effects(List<Loss> losses) {
    return losses.stream().limit(MOST_NAMED).map(Loss::effect).collect(joining("; "))
        + (losses.size() > MOST_NAMED ? "; and " + (losses.size() - MOST_NAMED) + " more" : "");
  }
}
