package dev.culvert.worker.sources.mysql;

import com.mysql.cj.MysqlType;
import com.mysql.cj.result.Field;

/** How the binary protocol writes a value. Numbers are little-endian. */
enum MysqlWireType {
  INT1(Family.NUMBER),
  INT2(Family.NUMBER),
  INT4(Family.NUMBER),
  INT8(Family.NUMBER),
  FLOAT(Family.NUMBER),
  DOUBLE(Family.NUMBER),
  /** A length, then the number as text. */
  DECIMAL(Family.NUMBER),
  /** A length, then the bits, big-endian, or decimal digits. */
  BITS(Family.NUMBER),
  /** A length of 0, 4, 7 or 11, then year, month, day, hour, minute, second, microseconds. */
  DATE(Family.MOMENT),
  /** Written as a date is. */
  DATETIME(Family.MOMENT),
  /** A length of 0, 8 or 12, then sign, days, hour, minute, second, microseconds. */
  TIME(Family.BYTES),
  /** A length, then the bytes. */
  BYTES(Family.BYTES);

  /** A plan with a temporary table can send another type than was announced, but of one family. */
  enum Family {
    NUMBER,
    MOMENT,
    BYTES
  }

  final Family family;

  MysqlWireType(Family family) {
    this.family = family;
  }

  static MysqlWireType of(Field field) {
    return switch (field.getMysqlTypeId()) {
      case MysqlType.FIELD_TYPE_TINY -> INT1;
      case MysqlType.FIELD_TYPE_SHORT, MysqlType.FIELD_TYPE_YEAR -> INT2;
      case MysqlType.FIELD_TYPE_LONG, MysqlType.FIELD_TYPE_INT24 -> INT4;
      case MysqlType.FIELD_TYPE_LONGLONG -> INT8;
      case MysqlType.FIELD_TYPE_FLOAT -> FLOAT;
      case MysqlType.FIELD_TYPE_DOUBLE -> DOUBLE;
      case MysqlType.FIELD_TYPE_DECIMAL, MysqlType.FIELD_TYPE_NEWDECIMAL -> DECIMAL;
      case MysqlType.FIELD_TYPE_BIT -> BITS;
      case MysqlType.FIELD_TYPE_DATE -> DATE;
      case MysqlType.FIELD_TYPE_DATETIME, MysqlType.FIELD_TYPE_TIMESTAMP -> DATETIME;
      case MysqlType.FIELD_TYPE_TIME -> TIME;
      default -> BYTES;
    };
  }
}
