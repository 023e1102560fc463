package dev.culvert.worker.sources.mysql;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** A place in a row's bytes. Each read moves it on. */
final class Packet {
  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, LITTLE_ENDIAN);

  private byte[] bytes = new byte[0];
  private int at;

  void start(byte[] row, int position) {
    bytes = row;
    at = position;
  }

  byte[] bytes() {
    return bytes;
  }

  int position() {
    return at;
  }

  /** Returns where the skipped bytes start. */
  int skip(int count) {
    int start = at;
    at += count;
    return start;
  }

  int int1() {
    return bytes[at++] & 0xff;
  }

  int int2() {
    return int1() | (int1() << 8);
  }

  int int4() {
    return (int) INTS.get(bytes, skip(4));
  }

  long int8() {
    return (long) LONGS.get(bytes, skip(8));
  }

  /** One byte below 251, or a byte that says how many follow. */
  int length() {
    int first = int1();
    if (first < 251) {
      return first;
    }
    return first == 252 ? int2() : first == 253 ? int2() | (int1() << 16) : Math.toIntExact(int8());
  }
}
