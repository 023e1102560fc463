package dev.culvert.serve.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStream;
import dev.culvert.cli.Main;
import dev.culvert.cli.client.Environment;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.json.Json;
import dev.culvert.testing.Program;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;
import org.apache.commons.compress.archivers.tar.TarConstants;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArchiveTest {
  private static final Manifest MANIFEST = new Manifest(1, "0.1.0", Instant.EPOCH, 14);
  private static final Map<String, String> SMALL = Map.of("format", "1\n", "keys/a key", "secret");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {0, 997, 998, 999, 2100})
  void filesComeBackWhateverTheirNumber(int count) throws IOException {
    Map<String, String> files = new TreeMap<>();
    for (int i = 0; i < count; i++) {
      files.put("datasets/o/d/data/" + "long".repeat(30) + i, "rows " + i);
    }
    Map<String, String> read = read(archive(MANIFEST, files));
    assertThat(read.remove("dump")).isEqualTo("the dump");
    assertThat(read).isEqualTo(files);
  }

  @Test
  void standardToolsCanCheckIt() throws IOException {
    byte[] tar = plain(archive(MANIFEST, SMALL));
    assertThat(
            Program.of("sh", "-c", "tar -x && sha256sum -c checksums/*")
                .in(folder)
                .input(tar)
                .run()
                .succeeded())
        .contains("keys/a key: OK", "database/00000000: OK", "manifest.json: OK");
  }

  @Test
  void everyTruncationIsRefused() throws IOException {
    byte[] whole = archive(MANIFEST, SMALL);
    for (int length = 0; length < whole.length; length++) {
      byte[] cut = Arrays.copyOf(whole, length);
      assertThatThrownBy(() -> read(cut), "%s bytes", length).isInstanceOf(CulvertException.class);
    }
  }

  @Test
  void noDamageChangesWhatIsRead() throws IOException {
    byte[] whole = archive(MANIFEST, SMALL);
    Map<String, String> right = read(whole);
    Random random = new Random(9);
    for (byte[] bytes : new byte[][] {whole, plain(whole)}) {
      for (int i = 0; i < 1500; i++) {
        byte[] damaged = bytes.clone();
        damaged[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
        try {
          assertThat(read(bytes == whole ? damaged : Zstd.compress(damaged))).isEqualTo(right);
        } catch (CulvertException refused) {
          assertThat(refused).hasMessageStartingWith("it ");
        }
      }
    }
  }

  @Test
  void aChangedFileIsNamedAndNothingIsLeft() throws IOException {
    String tar = new String(plain(archive(MANIFEST, SMALL)), UTF_8);
    assertThat(refusal(Zstd.compress(tar.replace("secret", "sacred").getBytes(UTF_8))))
        .contains("keys/a key does not match its checksum");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "../out",
        "keys/../../out",
        "datasets/a/../../../out",
        "postgres/data/x",
        "restoring"
      })
  void aNameThatIsNotADataDirectorysIsRefused(String name) throws IOException {
    assertThat(refusal(archive(MANIFEST, Map.of(name, "x"))))
        .contains(name, "no file of a data directory");
  }

  @Test
  void aLinkOrAnAbsolutePathIsRefused() throws IOException {
    TarArchiveEntry link = new TarArchiveEntry("datasets/o", TarConstants.LF_SYMLINK);
    link.setLinkName(folder.toString());
    assertThat(refusal(endingIn(link))).contains("not a plain file");
    assertThat(refusal(endingIn(new TarArchiveEntry(folder + "/out", true))))
        .contains("no file of a data directory");
  }

  @Test
  void aNewerBackupAndAnotherKindOfFileAreRefused() throws IOException {
    assertThat(refusal(archive(new Manifest(2, "9.0", Instant.EPOCH, 14), SMALL)))
        .contains("CONFLICT", "newer version", "format 2");
    assertThat(refusal(archive(MANIFEST, Map.of("format", "2\n"))))
        .contains("CONFLICT", "newer version", "data directory");
    assertThat(refusal("-----BEGIN PGP MESSAGE-----".getBytes(UTF_8)))
        .contains("is not a backup", "decrypt");
  }

  @Test
  void aDirectoryThatHoldsAnythingIsLeftAlone() throws IOException {
    Path mine = Files.writeString(folder.resolve("notes"), "mine");
    assertThat(restore(archive(MANIFEST, SMALL), folder)).contains("not an empty directory");
    assertThat(folder.toFile().list()).containsExactly("notes");
    assertThat(restore(archive(MANIFEST, SMALL), mine)).contains("not an empty directory");
  }

  private String refusal(byte[] archive) {
    String said = restore(archive, folder.resolve("data"));
    assertThat(folder).isEmptyDirectory();
    return said;
  }

  private static String restore(byte[] archive, Path data) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Environment environment =
        new Environment(Map.of(), new ByteArrayInputStream(archive), err, err, false);
    assertThat(Main.run(environment, "restore", "-", "--data", data.toString())).isEqualTo(1);
    return err.toString(UTF_8);
  }

  private static byte[] archive(Manifest manifest, Map<String, String> files) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ArchiveWriter writer = new ArchiveWriter(out, manifest, bytes -> {});
    writer.addDatabase(new ByteArrayInputStream("the dump".getBytes(UTF_8)));
    for (Map.Entry<String, String> file : new TreeMap<>(files).entrySet()) {
      writer.add(file.getKey(), file.getValue().getBytes(UTF_8));
    }
    writer.finish();
    return out.toByteArray();
  }

  private static byte[] endingIn(TarArchiveEntry last) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try (TarArchiveOutputStream tar = new TarArchiveOutputStream(out)) {
      tar.setLongFileMode(TarArchiveOutputStream.LONGFILE_POSIX);
      byte[] manifest = Json.write(MANIFEST).getBytes(UTF_8);
      TarArchiveEntry first = new TarArchiveEntry(ArchiveEntries.MANIFEST);
      first.setSize(manifest.length);
      tar.putArchiveEntry(first);
      tar.write(manifest);
      tar.closeArchiveEntry();
      tar.putArchiveEntry(last);
      tar.closeArchiveEntry();
    }
    return Zstd.compress(out.toByteArray());
  }

  private static byte[] plain(byte[] archive) throws IOException {
    return new ZstdInputStream(new ByteArrayInputStream(archive)).readAllBytes();
  }

  private static Map<String, String> read(byte[] archive) throws IOException {
    Map<String, ByteArrayOutputStream> files = new TreeMap<>();
    new ArchiveReader(new ByteArrayInputStream(archive), "it")
        .unpack(
            new ArchiveReader.Destination() {
              @Override
              public OutputStream create(String file) {
                return files.computeIfAbsent(file, name -> new ByteArrayOutputStream());
              }

              @Override
              public OutputStream appendToDump() {
                return create("dump");
              }
            });
    Map<String, String> texts = new TreeMap<>();
    files.forEach((name, bytes) -> texts.put(name, bytes.toString(UTF_8)));
    return texts;
  }
}
