package dev.culvert.datasets.storage;

import dev.culvert.datasets.storage.StorageOwnership.Standing;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jdbi.v3.core.Handle;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The places that hold this platform's datasets: its own, and those of single ontologies. */
public final class Storages {
  static final int PLATFORM = 0;
  private static final Logger LOG = LoggerFactory.getLogger(Storages.class);

  private final Database database;
  private final Volumes volumes;
  private final StorageOwnership ownership;

  record Row(int id, @Nullable String ontologyRid, Place place, boolean takesNew) {}

  public Storages(Database database, Volumes volumes) {
    this.database = database;
    this.volumes = volumes;
    this.ownership = new StorageOwnership(database);
  }

  public Volumes volumes() {
    return volumes;
  }

  /**
   * Makes this process a user of the platform's storage, until the result is closed. A place other
   * than the last is taken only if no other process is running, and all the files are there.
   */
  public StorageUseLock join(Place given) {
    Volume volume = volumes.prepare(given);
    StorageUseLock useLock = new StorageUseLock(database);
    try {
      if (!isInUse(volume)) {
        useLock.inTurn(
            () -> {
              if (!isInUse(volume) && !useLock.ifAlone(() -> moveTo(volume))) {
                throw notShared(volume);
              }
            });
      }
      useLock.enter();
      if (!isRecorded(volume)) {
        throw notShared(volume);
      }
      volume.checkUsable();
      return useLock;
    } catch (RuntimeException e) {
      useLock.close();
      throw e;
    }
  }

  /** A storage to write to or to sweep. Throws unless it is this platform's. */
  public Volume claimed(Place place) {
    Volume volume = volumes.at(place);
    ownership.check(volume);
    return volume;
  }

  /** Stamps each storage anew. One process of the platform should, every minute. */
  public void renewClaims() {
    for (Row row : database.query(Storages::rows)) {
      try {
        ownership.stamp(claimed(row.place()));
      } catch (CulvertException e) {
        volumes.note(e);
        LOG.warn("{}. {}", e.getMessage(), e.failure().hint());
      }
    }
  }

  static List<Row> rows(Handle handle) {
    return handle
        .select("SELECT * FROM storage WHERE location IS NOT NULL ORDER BY id")
        .map(
            (row, context) ->
                new Row(
                    row.getInt("id"),
                    row.getString("ontology_rid"),
                    Place.parse(row.getString("location")),
                    row.getBoolean("takes_new")))
        .list();
  }

  /** Whoever can read one ontology's place must not find another's files in it. */
  static void refuseOverlap(Place place, Stream<Row> others) {
    others
        .filter(row -> row.place().overlaps(place))
        .findFirst()
        .ifPresent(
            row -> {
              throw new CulvertException(
                  ErrorCode.CONFLICT,
                  "%s overlaps %s, which is %s storage"
                      .formatted(
                          place,
                          row.place(),
                          row.id() == PLATFORM ? "the platform's" : "an ontology's"),
                  "Choose a place beside it: neither inside it nor around it.");
            });
  }

  private boolean isInUse(Volume volume) {
    return ownership.examine(volume) == Standing.OURS && isRecorded(volume);
  }

  private boolean isRecorded(Volume volume) {
    return recorded().filter(volume.place()::equals).isPresent();
  }

  private Optional<Place> recorded() {
    return database.query(Storages::rows).stream()
        .filter(row -> row.id() == PLATFORM)
        .map(Row::place)
        .findFirst();
  }

  /** The stamp comes last, so a place that is refused is left as it was. */
  private void moveTo(Volume volume) {
    volume.checkUsable();
    boolean asItIs = ownership.examine(volume) == Standing.AS_IT_IS;
    Place before = recorded().orElse(volume.place());
    CopiedDatasets arrivals =
        new CopiedDatasets(volume, database.query(Storages::platformsDatasets));
    database.useTransaction(
        handle -> {
          handle.execute("LOCK TABLE storage IN SHARE ROW EXCLUSIVE MODE");
          refuseOverlap(volume.place(), rows(handle).stream().filter(row -> row.id() != PLATFORM));
          for (String rid : platformsDatasets(handle)) {
            Optional<String> missing = arrivals.missing(handle, rid);
            if (missing.isPresent() && !asItIs) {
              throw incomplete(volume.place(), before, missing.get());
            }
            CopiedDatasets.settle(handle, rid, PLATFORM);
          }
          handle.execute(
              "UPDATE storage SET location = ? WHERE id = ?", volume.place().toString(), PLATFORM);
        });
    ownership.stamp(volume);
    if (!before.equals(volume.place())) {
      LOG.info("datasets are now in {}, and {} is no longer used", volume.place(), before);
    }
  }

  private static List<String> platformsDatasets(Handle handle) {
    return handle
        .select("SELECT rid FROM dataset WHERE storage_id = ? ORDER BY rid", PLATFORM)
        .mapTo(String.class)
        .list();
  }

  static CulvertException incomplete(Place place, Place before, String missing) {
    return new CulvertException(
        ErrorCode.CONFLICT,
        "the storage " + place + " does not hold this platform's datasets: it lacks " + missing,
        (before.equals(place)
                ? "Mount it, or put its files back."
                : "Give --storage %s, or copy all that is there to the new place."
                    .formatted(before))
            + " If the files are lost for good, write the word %s into %s/%s."
                .formatted(StorageOwnership.ACCEPT, place, StorageOwnership.FILE));
  }

  private CulvertException notShared(Volume volume) {
    Place theirs = recorded().orElse(volume.place());
    return theirs.equals(volume.place())
        ? new CulvertException(
            ErrorCode.CONFLICT,
            "the storage " + theirs + " is not the one that the running servers and workers see",
            "Mount the same disk there on every machine, or use one S3 server for all.")
        : new CulvertException(
            ErrorCode.CONFLICT,
            "the running servers and workers keep datasets in %s, not in %s"
                .formatted(theirs, volume.place()),
            "Give --storage " + theirs + ". To move the datasets, stop them all first.");
  }
}
