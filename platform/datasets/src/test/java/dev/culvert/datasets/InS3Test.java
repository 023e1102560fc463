package dev.culvert.datasets;

import net.jqwik.api.Group;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;

/** What holds of a dataset in a directory holds of one in S3. */
@Tag("system")
class InS3Test {
  @Nested
  class History extends HistoryTest {
    @Override
    TestDataset newDataset() {
      return new TestDataset(true);
    }
  }

  @Group
  @net.jqwik.api.Tag("system")
  class Model extends ModelTest {
    @Override
    TestDataset newDataset() {
      return new TestDataset(true);
    }
  }

  @Nested
  class LargeTables extends LargeTablesTest {
    @Override
    TestDataset newDataset() {
      return new TestDataset(true);
    }
  }

  @Nested
  class Refusals extends RefusalsTest {
    @Override
    TestDataset newDataset() {
      return new TestDataset(true);
    }
  }

  @Nested
  class SchemaChanges extends SchemaChangesTest {
    @Override
    TestDataset newDataset() {
      return new TestDataset(true);
    }
  }

  @Nested
  class Exporting extends ExportsTest {
    @Override
    TestDataset newDataset() {
      return new TestDataset(true);
    }
  }
}
