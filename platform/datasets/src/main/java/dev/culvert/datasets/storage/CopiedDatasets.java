package dev.culvert.datasets.storage;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.jdbi.v3.core.Handle;

/** Takes datasets whose files the admin has copied to another place as being there. */
final class CopiedDatasets {
  private final Volume volume;
  private final Map<String, Set<String>> found = new HashMap<>();

  /** Lists the datasets' files at the new place, which takes too long to hold a lock for. */
  CopiedDatasets(Volume volume, List<String> datasetRids) {
    this.volume = volume;
    for (String rid : datasetRids) {
      found.put(
          rid,
          volume.list(DatasetFolder.folder(rid)).stream()
              .filter(file -> file.uploadId() == null)
              .map(file -> DatasetFolder.name(file.key()))
              .collect(Collectors.toSet()));
    }
  }

  /**
   * A file that the dataset needs and the new place lacks, or has only a part of. The dataset gets
   * no commit until the caller's transaction ends.
   */
  Optional<String> missing(Handle handle, String rid) {
    handle.execute("SELECT FROM dataset WHERE rid = ? FOR UPDATE", rid);
    Place from =
        handle
            .select(
                "SELECT location FROM dataset JOIN storage ON id = storage_id WHERE rid = ?", rid)
            .mapTo(String.class)
            .findOne()
            .map(Place::parse)
            .orElse(volume.place());
    String folder = DatasetFolder.folder(rid) + "/";
    Set<String> there = found.getOrDefault(rid, Set.of());
    return handle
        .select("SELECT name FROM dataset_file WHERE dataset_rid = ? ORDER BY name", rid)
        .mapTo(String.class)
        .withStream(
            names ->
                names
                    .filter(name -> !there.contains(name) || isCutShort(folder + name, from))
                    .findFirst())
        .map(
            name ->
                (there.contains(name) ? "the end of " : "") + volume.place() + "/" + folder + name);
  }

  /**
   * A file in S3 appears whole, but {@code cp} gives one its name first. An original that is gone
   * has the length 0.
   */
  private boolean isCutShort(String key, Place from) {
    return from instanceof Place.Directory original
        && volume.place() instanceof Place.Directory copy
        && copy.path().resolve(key).toFile().length()
            < original.path().resolve(key).toFile().length();
  }

  /** Writes that are under way at the old place can no longer commit. */
  static void settle(Handle handle, String rid, int storageId) {
    handle.execute("UPDATE dataset SET storage_id = ? WHERE rid = ?", storageId, rid);
    handle.execute("DELETE FROM dataset_write WHERE dataset_rid = ?", rid);
  }
}
