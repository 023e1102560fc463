package dev.culvert.datasets;

/** The forms in which a dataset's rows leave the platform. */
public enum ExportFormat {
  JSONL("application/jsonl"),
  CSV("text/csv; charset=utf-8"),
  PARQUET("application/vnd.apache.parquet");

  private final String mediaType;

  ExportFormat(String mediaType) {
    this.mediaType = mediaType;
  }

  public String mediaType() {
    return mediaType;
  }
}
