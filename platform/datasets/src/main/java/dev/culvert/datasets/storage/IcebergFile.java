package dev.culvert.datasets.storage;

import java.nio.file.Path;
import org.apache.iceberg.Files;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** A local file that Iceberg reads or writes, and records under the location where it belongs. */
public record IcebergFile(@Override String location, Path path) implements InputFile, OutputFile {
  @Override
  public long getLength() {
    return path.toFile().length();
  }

  @Override
  public SeekableInputStream newStream() {
    return Files.localInput(path.toFile()).newStream();
  }

  @Override
  public boolean exists() {
    return path.toFile().exists();
  }

  @Override
  public PositionOutputStream create() {
    return Files.localOutput(path.toFile()).create();
  }

  @Override
  public PositionOutputStream createOrOverwrite() {
    return Files.localOutput(path.toFile()).createOrOverwrite();
  }

  @Override
  public InputFile toInputFile() {
    return this;
  }
}
