package dev.culvert.datasets;

import static dev.culvert.datasets.TestPlatform.copy;
import static dev.culvert.datasets.TestPlatform.folder;
import static dev.culvert.datasets.TestPlatform.versions;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.datasets.TestPlatform.Node;
import dev.culvert.datasets.storage.DatasetFolder;
import dev.culvert.datasets.storage.OntologyStorage.Elsewhere;
import dev.culvert.datasets.transactions.Transaction;
import dev.culvert.store.access.Scope;
import dev.culvert.testing.Program;
import dev.culvert.testing.S3Server;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class OntologyStorageTest {
  private final TestPlatform platform = new TestPlatform();
  private final String shared = folder();
  private final Node node = platform.start(shared);
  private final Scope plant = platform.ontology("plant");
  private final String bucket = S3Server.shared().newBucket();

  @AfterEach
  void stop() {
    platform.close();
  }

  @Test
  void anExistingDatasetStaysWhereItIsUntilAllItsFilesAreAtTheNewPlace() {
    String old = platform.dataset(plant, "old");
    String folder = "/" + DatasetFolder.folder(old);
    node.write(old, versions(0, 9, 0));

    assertThat(node.ontologies.set(plant, bucket).elsewhere())
        .containsExactly(new Elsewhere("old", shared + folder));
    Transaction fresh = node.write(platform.dataset(plant, "new"), versions(0, 1, 0));
    assertThat(node.datasets.metadataLocation(fresh)).startsWith(bucket);
    assertThat(node.datasets.metadataLocation(node.write(platform.dataset(), versions(0, 1, 0))))
        .startsWith("file://" + shared);

    copy(shared + folder, bucket + folder);
    List<String> rows = node.read(node.write(old, versions(0, 1, 1)));
    assertThat(node.ontologies.set(plant, bucket).elsewhere()).hasSize(1);

    copy(shared + folder, bucket + folder);
    assertThat(node.ontologies.set(plant, bucket).elsewhere()).isEmpty();
    Program.of("rm", "-r", shared + folder).run().succeeded();
    assertThat(IcebergReader.read(node.datasets, node.datasets.latest(old).orElseThrow()))
        .isEqualTo(rows);

    assertThat(node.ontologies.unset(plant).elsewhere()).hasSize(2);
    assertThat(node.datasets.maintain(Duration.ZERO).failures()).isEmpty();
    assertThat(node.read(old)).isEqualTo(rows);
    assertThat(node.read(fresh)).containsExactly("0|0");
  }

  @Test
  void aDatasetStaysWhileOneOfItsFilesIsStillBeingCopied() throws IOException {
    String rid = platform.dataset(plant, "old");
    node.write(rid, versions(0, 9, 0));
    String own = folder();
    String table = "/" + DatasetFolder.folder(rid);
    copy(shared + table, own + table);
    Files.writeString(Path.of(own, TestPlatform.filesIn(own).get(0)), "PAR1");
    assertThat(node.ontologies.set(plant, own).elsewhere()).hasSize(1);

    copy(shared + table, own + table);
    assertThat(node.ontologies.set(plant, own).elsewhere()).isEmpty();
    assertThat(node.read(rid)).hasSize(9);
  }

  @Test
  void noPlaceMayLieInsideOrAroundAnother() throws IOException {
    Scope other = platform.ontology("other");
    node.ontologies.set(plant, bucket + "/a/b");
    node.write(platform.dataset(plant, "data"), versions(0, 1, 0));
    node.ontologies.set(plant, bucket + "/later");
    Path link = Files.createSymbolicLink(Scratch.folder("link").resolve("to"), Path.of(shared));

    for (String location :
        List.of(
            bucket,
            bucket + "/a",
            bucket + "/a/b/",
            bucket + "/a/b/c",
            bucket + "/later",
            shared,
            shared + "/inner",
            link.toString())) {
      assertThatThrownBy(() -> node.ontologies.set(other, location))
          .as(location)
          .hasMessageContaining("overlaps");
    }
    assertThat(node.ontologies.show(other).own()).isFalse();
    assertThat(node.ontologies.set(other, bucket + "/a/bc").own()).isTrue();

    node.close();
    assertThatThrownBy(() -> platform.start(bucket)).hasMessageContaining("overlaps");
  }
}
