package dev.culvert.worker.sources.postgresql;

/** The types in which values travel. The server converts every other to one of these. */
enum PostgresWireType {
  BOOL,
  INT2,
  INT4,
  INT8,
  FLOAT4,
  FLOAT8,
  NUMERIC,
  DATE,
  TIMESTAMP,
  TIMESTAMPTZ,
  TEXT,
  /** CHAR(n), whose padding is still to be dropped. */
  PADDED_TEXT,
  BYTEA;

  boolean canHave(int bytes) {
    return switch (this) {
      case BOOL -> bytes == 1;
      case INT2 -> bytes == 2;
      case INT4, FLOAT4, DATE -> bytes == 4;
      case INT8, FLOAT8, TIMESTAMP, TIMESTAMPTZ -> bytes == 8;
      case NUMERIC -> bytes >= 8;
      case TEXT, PADDED_TEXT, BYTEA -> true;
    };
  }
}
