package dev.culvert.fuzz;

import java.io.ByteArrayInputStream;
import java.util.Arrays;
import java.util.Random;

/** Gives its bytes a few at a time, as a pipe or a socket may. They decide where it pauses. */
public final class Trickle extends ByteArrayInputStream {
  private final Random random;

  public Trickle(byte[] bytes) {
    super(bytes);
    random = new Random(Arrays.hashCode(bytes));
  }

  @Override
  public synchronized int read(byte[] to, int at, int length) {
    return super.read(to, at, Math.min(length, 1 + random.nextInt(7)));
  }

  @Override
  public synchronized int available() {
    return 0;
  }
}
