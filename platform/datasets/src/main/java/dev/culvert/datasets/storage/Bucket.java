package dev.culvert.datasets.storage;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteSource;
import com.google.common.io.Closer;
import com.google.common.io.MoreFiles;
import dev.culvert.datasets.engine.EngineFailures;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.streams.StreamRows.Stored;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.NoSuchUploadException;

/**
 * A prefix in S3. S3 checks each upload against its MD5, and each download is checked against the
 * CRC that was stored with the file.
 */
final class Bucket implements Volume {
  private static final int PART_BYTES = 8 << 20;
  private static final String CRC = "culvert-crc32c";
  private static final Duration LONGEST_DOWNLOAD = Duration.ofMinutes(30);

  private final Place.Prefix place;
  private final String bucket;
  private final Supplier<S3Client> client;
  private final FileCache cache;
  private final LongAdder errors;

  Bucket(Place.Prefix place, Supplier<S3Client> client, FileCache cache, LongAdder errors) {
    this.place = place;
    this.bucket = place.bucket();
    this.client = client;
    this.cache = cache;
    this.errors = errors;
  }

  private static final class Damaged extends IOException {
    private static final long serialVersionUID = 1L;
  }

  private interface Call<T> {
    T on(S3Client s3) throws IOException;
  }

  @Override
  public Place place() {
    return place;
  }

  @Override
  public LocalFiles open(Runnable checkpoint) {
    return new CachedFiles(this, cache, checkpoint);
  }

  @Override
  public List<Stored> list(String folder) {
    String prefix = full(folder) + "/";
    int skipped = place.prefix().length();
    return call(
        s3 -> {
          List<Stored> found = new ArrayList<>();
          s3
              .listMultipartUploadsPaginator(it -> it.bucket(bucket).prefix(prefix))
              .uploads()
              .stream()
              .filter(upload -> upload.key().startsWith(prefix))
              .forEach(it -> found.add(new Stored(it.key().substring(skipped), it.uploadId())));
          s3.listObjectsV2Paginator(it -> it.bucket(bucket).prefix(prefix))
              .contents()
              .forEach(it -> found.add(new Stored(it.key().substring(skipped), null)));
          return found;
        });
  }

  @Override
  public void delete(List<Stored> files) {
    Transfers.forEach(files, () -> {}, file -> call(s3 -> delete(s3, file)));
  }

  /** S3 has no folders. */
  @Override
  public void prune(String folder) {}

  @Override
  public Optional<String> read(String key) {
    return call(
        s3 -> {
          try {
            byte[] bytes = s3.getObjectAsBytes(get(key).build()).asByteArray();
            return Optional.of(new String(bytes, StandardCharsets.UTF_8));
          } catch (NoSuchKeyException e) {
            return Optional.empty();
          }
        });
  }

  @Override
  public void write(String key, String text) {
    call(s3 -> put(s3, key, ByteSource.wrap(text.getBytes(StandardCharsets.UTF_8))));
  }

  @Override
  public void checkUsable() {
    String key = StorageOwnership.FILE + ".probe";
    write(key, "");
    delete(List.of(new Stored(key, null)));
    list(key);
  }

  void upload(Path file, String key) {
    ByteSource bytes = MoreFiles.asByteSource(file);
    call(s3 -> bytes.size() > 2 * PART_BYTES ? putInParts(s3, key, bytes) : put(s3, key, bytes));
  }

  /** False if there is no such file, or it is not as it was written. */
  boolean download(String key, Path file) {
    GetObjectRequest request =
        get(key).overrideConfiguration(it -> it.apiCallAttemptTimeout(LONGEST_DOWNLOAD)).build();
    return call(
        s3 -> {
          try {
            s3.getObject(request, (head, body) -> save(head, body, file));
            return true;
          } catch (SdkException e) {
            Files.deleteIfExists(file);
            if (e instanceof NoSuchKeyException || e.getCause() instanceof Damaged) {
              return false;
            }
            throw e;
          }
        });
  }

  private Object delete(S3Client s3, Stored file) {
    String key = full(file.key());
    try {
      return file.uploadId() == null
          ? s3.deleteObject(it -> it.bucket(bucket).key(key))
          : s3.abortMultipartUpload(it -> it.bucket(bucket).key(key).uploadId(file.uploadId()));
    } catch (NoSuchUploadException endedMeanwhile) {
      return file;
    }
  }

  private String put(S3Client s3, String key, ByteSource bytes) throws IOException {
    Map<String, String> crc = crc(bytes);
    String md5 = md5(bytes);
    try (Closer streams = Closer.create()) {
      return s3.putObject(
              it -> it.bucket(bucket).key(full(key)).metadata(crc).contentMD5(md5),
              body(bytes, streams))
          .eTag();
    }
  }

  /** An upload that fails half-way is left to the sweep, since S3 is then likely to be away. */
  private String putInParts(S3Client s3, String key, ByteSource bytes) throws IOException {
    Map<String, String> crc = crc(bytes);
    String upload =
        s3.createMultipartUpload(it -> it.bucket(bucket).key(full(key)).metadata(crc)).uploadId();
    CompletedPart[] parts = new CompletedPart[(int) ((bytes.size() - 1) / PART_BYTES + 1)];
    Transfers.forEach(
        IntStream.range(0, parts.length).boxed().toList(),
        () -> {},
        i -> {
          ByteSource part = bytes.slice((long) i * PART_BYTES, PART_BYTES);
          parts[i] = call(same -> putPart(same, key, upload, i + 1, part));
        });
    return s3.completeMultipartUpload(
            it ->
                it.bucket(bucket)
                    .key(full(key))
                    .uploadId(upload)
                    .multipartUpload(all -> all.parts(parts)))
        .eTag();
  }

  private CompletedPart putPart(S3Client s3, String key, String upload, int n, ByteSource bytes)
      throws IOException {
    String md5 = md5(bytes);
    try (Closer streams = Closer.create()) {
      String tag =
          s3.uploadPart(
                  it ->
                      it.bucket(bucket)
                          .key(full(key))
                          .uploadId(upload)
                          .partNumber(n)
                          .contentMD5(md5),
                  body(bytes, streams))
              .eTag();
      return CompletedPart.builder().partNumber(n).eTag(tag).build();
    }
  }

  /** Each attempt reads the bytes anew, and none holds them in memory. */
  private static RequestBody body(ByteSource bytes, Closer streams) throws IOException {
    return RequestBody.fromContentProvider(
        () -> {
          try {
            return streams.register(bytes.openStream());
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        },
        bytes.size(),
        "application/octet-stream");
  }

  /** A fault of the link is tried again; one of the local disk is not. */
  private static Path save(GetObjectResponse head, InputStream body, Path file) {
    CRC32C crc = new CRC32C();
    byte[] buffer = new byte[1 << 17];
    long saved = 0;
    try (OutputStream out = Files.newOutputStream(file)) {
      for (int n = receive(body, buffer); n > 0; n = receive(body, buffer)) {
        crc.update(buffer, 0, n);
        out.write(buffer, 0, n);
        saved += n;
      }
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    }
    // A file that the admin copied here has no CRC.
    String found = Long.toHexString(crc.getValue());
    if (!found.equals(head.metadata().getOrDefault(CRC, found))
        || saved != Objects.requireNonNullElse(head.contentLength(), saved)) {
      throw RetryableException.create("a file is not as it was written", new Damaged());
    }
    return file;
  }

  private static int receive(InputStream body, byte[] buffer) {
    try {
      return body.readNBytes(buffer, 0, buffer.length);
    } catch (IOException e) {
      throw RetryableException.create("the download broke off", e);
    }
  }

  private static Map<String, String> crc(ByteSource bytes) throws IOException {
    return Map.of(CRC, Integer.toHexString(bytes.hash(Hashing.crc32c()).asInt()));
  }

  @SuppressWarnings("deprecation") // It is S3's check of a transfer, and guards no secret.
  private static String md5(ByteSource bytes) throws IOException {
    return Base64.getEncoder().encodeToString(bytes.hash(Hashing.md5()).asBytes());
  }

  private GetObjectRequest.Builder get(String key) {
    return GetObjectRequest.builder().bucket(bucket).key(full(key));
  }

  private String full(String key) {
    return place.prefix() + key;
  }

  private <T> T call(Call<T> call) {
    try {
      return call.on(client.get());
    } catch (IOException e) {
      throw EngineFailures.explain(e);
    } catch (SdkException e) {
      if (Thread.currentThread().isInterrupted()) {
        throw Transfers.interrupted();
      } else if (e.getCause() instanceof CulvertException ofTheDisk) {
        throw ofTheDisk;
      }
      errors.increment();
      throw S3Failures.explain(place, e);
    }
  }
}
