package dev.culvert.datasets.table;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;

/** The files that hold a table's rows: those in the data files that no delete file names. */
public record TableFiles(List<DataFile> data, List<DeleteFile> deletes) {
  public static final TableFiles EMPTY = new TableFiles(List.of(), List.of());

  public TableFiles plus(List<DataFile> moreData, List<DeleteFile> moreDeletes) {
    return new TableFiles(
        Stream.concat(data.stream(), moreData.stream()).toList(),
        Stream.concat(deletes.stream(), moreDeletes.stream()).toList());
  }

  public static List<String> locations(List<? extends ContentFile<?>> files) {
    return files.stream().map(ContentFile::location).toList();
  }

  public static long rowsIn(List<? extends ContentFile<?>> files) {
    return files.stream().mapToLong(ContentFile::recordCount).sum();
  }
}
