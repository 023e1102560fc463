package dev.culvert.worker.transforms;

import static java.util.Objects.requireNonNull;

import dev.culvert.datasets.Tables;
import dev.culvert.datasets.Tables.Recorded;
import dev.culvert.datasets.sql.protocol.Increments;
import dev.culvert.datasets.sql.protocol.Query;
import dev.culvert.datasets.sql.protocol.SqlTableName;
import dev.culvert.datasets.sql.protocol.Table;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import dev.culvert.store.transforms.Basis;
import dev.culvert.store.transforms.Incremental;
import dev.culvert.store.transforms.TransformDefinition;
import dev.culvert.store.transforms.Transforms;
import dev.culvert.worker.builds.BuildRun;
import dev.culvert.worker.builds.DefinitionChanged;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;

/** Fixes the transaction of each input that a build reads, and decides how much it computes. */
final class Planner {
  private final Tables tables;
  private final TransformDefinition definition;
  private final Map<String, Transaction> inputs = new LinkedHashMap<>();
  private final @Nullable Basis earlier;
  private final List<String> changedSnapshots;

  Planner(Handle handle, Tables tables, BuildRun run) {
    Resource transform = run.target();
    this.tables = tables;
    definition = transform.definition(TransformDefinition.class);
    earlier = Transforms.basis(handle, transform.rid()).orElse(null);
    changedSnapshots =
        earlier == null
            ? List.of()
            : earlier.changedSnapshots(
                (rid, sequence) -> Tables.changedAfter(handle, rid, sequence));
    Map<String, Transaction> byDataset = new HashMap<>();
    definition
        .inputs()
        .forEach(
            (alias, input) -> {
              Resource dataset =
                  Resources.find(
                          handle, transform.ontologyRid(), ResourceKind.DATASET, input.dataset())
                      .orElseThrow(DefinitionChanged::new);
              inputs.put(
                  alias,
                  byDataset.computeIfAbsent(
                      dataset.rid(),
                      rid -> run.input(rid).orElseThrow(() -> neverBuilt(alias, dataset))));
            });
  }

  Plan plan(boolean full) {
    Optional<String> reason =
        full ? Optional.of("a full build was asked for") : basis().breakFrom(earlier);
    return reason.map(this::everything).orElseGet(() -> changesSince(requireNonNull(earlier)));
  }

  private Plan everything(String reason) {
    List<Query.Input> whole =
        inputs.keySet().stream().map(alias -> whole(alias, List.of())).toList();
    return new Plan(Plan.Kind.FULL, query(whole), basis(), reason);
  }

  private Plan changesSince(Basis last) {
    Incremental incremental = requireNonNull(definition.incremental());
    boolean appends = incremental.output() == Incremental.Output.APPEND;
    if (!appends && !incremental.requireIncremental() && !changedSnapshots.isEmpty()) {
      return everything("the snapshot input \"" + changedSnapshots.get(0) + "\" changed");
    }
    List<Query.Input> parts = new ArrayList<>();
    for (String alias : inputs.keySet()) {
      if (definition.isSnapshot(alias)) {
        parts.add(whole(alias, List.of()));
        continue;
      }
      Recorded changes =
          tables
              .recorded(last.read(alias).sequence(), requireNonNull(inputs.get(alias)))
              .orElse(null);
      if (changes == null) {
        return everything(
            "the changes of the input \"" + alias + "\" since the last build are no longer kept");
      } else if (!appends) {
        parts.add(whole(alias, List.of(changes.added(), changes.removed())));
      } else if (changes.removed().rows() == 0) {
        parts.add(new Query.Input(SqlTableName.of(alias), changes.added()));
      } else {
        String reason = "rows of the input \"" + alias + "\" were changed or removed";
        if (incremental.requireIncremental()) {
          throw notIncremental(reason);
        }
        return everything(reason);
      }
    }
    return new Plan(
        appends ? Plan.Kind.APPEND : Plan.Kind.MERGE, query(parts), basis().continuing(last), null);
  }

  private Query.Input whole(String alias, List<Table> touched) {
    return new Query.Input(
        SqlTableName.of(alias), tables.at(requireNonNull(inputs.get(alias))), touched);
  }

  private Query query(List<Query.Input> read) {
    return new Query(definition.sql(), read, Increments.of(definition));
  }

  private Basis basis() {
    Map<String, Basis.Read> reads = new LinkedHashMap<>();
    inputs.forEach(
        (alias, at) ->
            reads.put(
                alias,
                new Basis.Read(at.datasetRid(), at.columns(), at.sequence(), at.sequence())));
    return new Basis(definition, reads, null);
  }

  private CulvertException notIncremental(String reason) {
    return new CulvertException(
        ErrorCode.NOT_INCREMENTAL,
        "transform \"" + definition.apiName() + "\" requires incremental builds, and " + reason,
        "Compute everything once: culvert transforms build " + definition.apiName() + " --full");
  }

  private static CulvertException neverBuilt(String alias, Resource dataset) {
    return new CulvertException(
        ErrorCode.TRANSFORM_FAILED,
        "the input \"" + alias + "\", " + dataset.described() + ", has no transaction yet",
        "Run its producer first. This names it: culvert datasets show " + dataset.apiName());
  }
}
