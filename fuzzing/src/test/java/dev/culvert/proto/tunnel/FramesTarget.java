package dev.culvert.proto.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import dev.culvert.fuzz.Target;
import dev.culvert.fuzz.Trickle;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;

/**
 * A tunnel's frames give the bytes that docs/reference/protocol.md says, however they are cut into
 * reads, and end cleanly only at an END frame.
 */
public final class FramesTarget implements Target {
  private final byte[] block = new byte[256 << 10];

  private record Session(ByteBuffer bytes, boolean endedCleanly) {
    Session(ByteArrayOutputStream bytes, boolean endedCleanly) {
      this(ByteBuffer.wrap(bytes.toByteArray()), endedCleanly);
    }
  }

  private static final class Wire implements Incoming {
    private final InputStream in;
    private final ByteBuffer arrived = ByteBuffer.allocate(4096).limit(0);

    Wire(InputStream in) {
      this.in = in;
    }

    @Override
    public ByteBuffer poll() {
      return arrived;
    }

    @Override
    public void awaitBytes(long nanos) throws IOException {
      int count = in.read(arrived.array());
      if (count < 0) {
        throw new EOFException();
      }
      arrived.clear().limit(count);
    }
  }

  @Override
  public void check(byte[] input) {
    Session expected = byTheProtocol(ByteBuffer.wrap(input));
    assertThat(read(new ByteArrayInputStream(input))).isEqualTo(expected);
    assertThat(read(new Trickle(input))).isEqualTo(expected);
  }

  private static Session read(InputStream in) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    FrameReader reader = new FrameReader(new Wire(in), Duration.ofHours(1), () -> {});
    try {
      for (ByteBuffer next = reader.next(0); next.hasRemaining(); next = reader.next(0)) {
        Channels.newChannel(bytes).write(next);
      }
      return new Session(bytes, true);
    } catch (IOException broken) {
      return new Session(bytes, false);
    } finally {
      reader.free();
    }
  }

  private Session byTheProtocol(ByteBuffer in) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    while (in.remaining() >= 4) {
      int type = in.get(in.position());
      int length = in.getInt() & 0xFFFFFF;
      if (type < 1 || type > 6 || type == 4 || length > block.length) {
        break;
      }
      byte[] body = new byte[Math.min(length, in.remaining())];
      in.get(body);
      if (type == 1) {
        bytes.writeBytes(body);
      } else if (body.length < length) {
        break;
      } else if (type == 3) {
        return new Session(bytes, true);
      } else if (type == 2) {
        try {
          bytes.write(block, 0, (int) Zstd.decompress(block, body));
        } catch (RuntimeException damaged) {
          break;
        }
      }
    }
    return new Session(bytes, false);
  }

  @Override
  public List<byte[]> seeds() {
    byte[] text = "a row, a row, a row, a row".getBytes(UTF_8);
    byte[] none = {};
    return List.of(
        Bytes.concat(frame(1, text), frame(5, none), frame(2, Zstd.compress(text)), frame(3, none)),
        Bytes.concat(frame(6, none), frame(1, none), frame(4, text)),
        frame(2, Zstd.compress(new byte[block.length])),
        frame(2, Zstd.compress(Arrays.copyOf(text, block.length + 1))));
  }

  private static byte[] frame(int type, byte[] body) {
    return Bytes.concat(Ints.toByteArray(type << 24 | body.length), body);
  }
}
