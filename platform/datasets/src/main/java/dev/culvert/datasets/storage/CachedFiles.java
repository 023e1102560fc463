package dev.culvert.datasets.storage;

import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.datasets.storage.FileCache.Copy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** One operation's copies of files in S3. Iceberg may call it from threads of its own. */
final class CachedFiles implements LocalFiles {
  private final Bucket bucket;
  private final FileCache cache;
  private final Runnable checkpoint;
  private final Map<String, Copy> pinned = new ConcurrentHashMap<>();
  private final Set<String> unpublished = ConcurrentHashMap.newKeySet();
  private final Set<String> published = ConcurrentHashMap.newKeySet();

  CachedFiles(Bucket bucket, FileCache cache, Runnable checkpoint) {
    this.bucket = bucket;
    this.cache = cache;
    Thread owner = Thread.currentThread();
    this.checkpoint =
        () -> {
          if (owner.equals(Thread.currentThread())) {
            checkpoint.run();
          }
        };
  }

  @Override
  public List<Path> read(List<String> keys) {
    List<Path> paths = find(keys);
    for (String key : keys) {
      if (isAbsent(key)) {
        throw EngineFailures.explain(new IOException(location(key) + " is missing or damaged"));
      }
    }
    return paths;
  }

  @Override
  public List<Path> find(List<String> keys) {
    Map<String, Copy> absent = new LinkedHashMap<>();
    keys.stream().filter(this::isAbsent).forEach(key -> absent.put(key, copy(key)));
    Transfers.forEach(
        absent.entrySet(),
        checkpoint,
        each -> cache.fill(each.getValue(), path -> bucket.download(each.getKey(), path)));
    return keys.stream().map(key -> copy(key).path()).toList();
  }

  @Override
  public Path create(String key) {
    unpublished.add(key);
    return pinned.computeIfAbsent(key, it -> cache.create(location(key))).path();
  }

  @Override
  public void publish(Collection<String> keys) {
    Map<String, Copy> fresh = new LinkedHashMap<>();
    keys.stream().filter(unpublished::contains).forEach(key -> fresh.put(key, copy(key)));
    Transfers.forEach(
        fresh.entrySet(),
        checkpoint,
        each -> {
          bucket.upload(each.getValue().path(), each.getKey());
          published.add(each.getKey());
        });
    fresh.values().forEach(cache::keep);
    unpublished.removeAll(fresh.keySet());
  }

  @Override
  public void publishAs(String key, String otherKey) {
    letGo(otherKey);
    try {
      Files.move(copy(key).path(), create(otherKey));
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
    publish(List.of(otherKey));
  }

  /** What a failed upload left in S3 waits for the sweep, since S3 is then likely to be away. */
  @Override
  public void discard(Collection<String> keys) {
    keys.forEach(this::letGo);
    bucket.delete(
        keys.stream().filter(published::remove).map(key -> new Volume.Stored(key, null)).toList());
  }

  @Override
  public void close() {
    cache.unpin(List.copyOf(pinned.values()));
    pinned.clear();
  }

  private void letGo(String key) {
    cache.forget(location(key));
    unpublished.remove(key);
    Copy copy = pinned.remove(key);
    if (copy != null) {
      cache.unpin(List.of(copy));
    }
  }

  private boolean isAbsent(String key) {
    return !unpublished.contains(key) && !copy(key).isWhole();
  }

  private Copy copy(String key) {
    return pinned.computeIfAbsent(key, it -> cache.pin(location(key)));
  }

  private String location(String key) {
    return bucket.place() + "/" + key;
  }
}
