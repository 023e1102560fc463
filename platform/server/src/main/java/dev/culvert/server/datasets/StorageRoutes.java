package dev.culvert.server.datasets;

import static dev.culvert.store.access.Role.ADMIN;

import dev.culvert.datasets.Datasets;
import dev.culvert.datasets.SweepResult;
import dev.culvert.datasets.storage.OntologyStorage;
import dev.culvert.datasets.storage.OntologyStorage.StorageView;
import dev.culvert.server.api.Api;
import dev.culvert.server.api.Call;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.time.Duration;

/** Where an ontology's datasets are kept, and the sweep of all storage. */
public final class StorageRoutes {
  private static final long YEAR_SECONDS = Duration.ofDays(365).toSeconds();

  private final OntologyStorage storage;
  private final Datasets datasets;

  record NewStorage(String location) {}

  public StorageRoutes(OntologyStorage storage, Datasets datasets) {
    this.storage = storage;
    this.datasets = datasets;
  }

  public void addTo(Api api) {
    api.get("/storage", ADMIN, "Show where the ontology's datasets are kept")
        .returns(StorageView.class, call -> storage.show(call.scope()));
    api.put("/storage", ADMIN, "Give the ontology a storage of its own")
        .accepts(NewStorage.class)
        .returns(
            StorageView.class,
            call -> storage.set(call.scope(), call.body(NewStorage.class).location()));
    api.delete("/storage", ADMIN, "Keep the ontology's new datasets in the platform's storage")
        .returns(StorageView.class, call -> storage.unset(call.scope()));
    api.global()
        .post("/storage/sweep", ADMIN, "Expire transactions and delete unneeded files now")
        .query("abandonAfter")
        .returns(SweepResult.class, this::sweep);
  }

  private SweepResult sweep(Call call) {
    long seconds =
        call.number("abandonAfter", datasets.longestWrite().toSeconds(), 0, YEAR_SECONDS);
    SweepResult swept = datasets.maintain(Duration.ofSeconds(seconds));
    if (!swept.failures().isEmpty()) {
      throw new CulvertException(
          ErrorCode.UNAVAILABLE,
          "not every dataset was swept. " + swept.failures().get(0),
          "The server's log names each. Put that right, and sweep again.");
    }
    return swept;
  }
}
