package dev.culvert.objects.types;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.culvert.store.resources.ResourceKind;
import java.util.Map;

/** A dataset or a stream that gives an object type some of its properties. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(value = Datasource.FromDataset.class, name = "dataset"),
  @JsonSubTypes.Type(value = Datasource.FromStream.class, name = "stream")
})
public sealed interface Datasource {
  /** The column or field that each property is read from. */
  Map<String, String> propertyMapping();

  ResourceKind kind();

  /** The dataset's or the stream's name. */
  String name();

  Datasource with(String name, Map<String, String> propertyMapping);

  /** Whether an object lives by having its key here. */
  boolean holdsKeys();

  default String described() {
    return kind().noun() + " \"" + name() + "\"";
  }

  /** What a stream's rows are to the objects. */
  enum Mode {
    /** A row's coming and going is the object's. */
    @JsonProperty("mirror")
    MIRROR,
    /** Rows only add and change values. */
    @JsonProperty("upsert")
    UPSERT
  }

  /** A dataset's rows, taken in by syncs. */
  record FromDataset(String dataset, @Override Map<String, String> propertyMapping)
      implements Datasource {
    @Override
    public ResourceKind kind() {
      return ResourceKind.DATASET;
    }

    @Override
    public String name() {
      return dataset;
    }

    @Override
    public Datasource with(String name, Map<String, String> propertyMapping) {
      return new FromDataset(name, propertyMapping);
    }

    @Override
    public boolean holdsKeys() {
      return true;
    }
  }

  /** A stream's rows, taken in as they are published. */
  record FromStream(String stream, Mode mode, @Override Map<String, String> propertyMapping)
      implements Datasource {
    @Override
    public ResourceKind kind() {
      return ResourceKind.STREAM;
    }

    @Override
    public String name() {
      return stream;
    }

    @Override
    public Datasource with(String name, Map<String, String> propertyMapping) {
      return new FromStream(name, mode, propertyMapping);
    }

    @Override
    public boolean holdsKeys() {
      return mode == Mode.MIRROR;
    }
  }
}
