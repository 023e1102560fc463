package dev.culvert.worker.sources.postgresql;

/** The types in which values travel. The server converts every other to one of these. */
enum WireType {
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
  BYTEA
}
