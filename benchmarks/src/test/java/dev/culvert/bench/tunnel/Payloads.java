package dev.culvert.bench.tunnel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.relay.Listener;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.time.LocalDate;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The source at the far end of a tunnel: it sends what it is asked for, or echoes. */
final class Payloads implements AutoCloseable {
  enum Kind {
    NOISE,
    TEXT,
    ECHO
  }

  private static final int BYTES = 32 << 20;
  private static final List<String> WORDS =
      List.of(
          ("bearing shaft housing gasket flange valve bolt washer spring seal rotor bracket inspect rework scrap urgent "
                  + "late early partial complete hold release batch pallet crate line shift supplier carrier dock torque weld")
              .split(" "));

  private final ByteBuffer noise = ByteBuffer.allocateDirect(BYTES);
  private final ByteBuffer text = ByteBuffer.allocateDirect(BYTES);
  private final Listener listener;

  Payloads() throws IOException {
    Random random = new Random(1);
    while (noise.hasRemaining()) {
      noise.putLong(random.nextLong());
    }
    for (int id = 0; text.remaining() > 500; id++) {
      text.put(row(id, random).getBytes(UTF_8));
    }
    noise.flip();
    text.flip();
    ServerSocketChannel channel =
        ServerSocketChannel.open().bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    listener = new Listener(channel.socket(), this::serve);
  }

  /** An order line as COPY prints it: keys, amounts, codes, dates and a remark. */
  private static String row(int id, Random random) {
    LocalDate shipped = LocalDate.of(2019, 1, 1).plusDays(random.nextInt(2500));
    return Stream.of(
            id / 4,
            random.nextInt(200_000),
            random.nextInt(10_000),
            id % 4 + 1,
            random.nextInt(50) + ".00",
            random.nextInt(100_000) + "." + random.nextInt(10, 100),
            "0.0" + random.nextInt(10),
            List.of("OPEN", "DONE", "RETURNED").get(random.nextInt(3)),
            shipped,
            shipped.plusDays(random.nextInt(60)),
            shipped.plusDays(random.nextInt(30)),
            List.of("TRUCK", "RAIL", "AIR", "SHIP", "COURIER").get(random.nextInt(5)),
            random
                .ints(random.nextInt(2, 7), 0, WORDS.size())
                .mapToObj(WORDS::get)
                .collect(Collectors.joining(" ")))
        .map(Object::toString)
        .collect(Collectors.joining("\t", "", "\n"));
  }

  private void serve(Socket socket) throws IOException {
    DataInputStream in = new DataInputStream(socket.getInputStream());
    Kind kind = Kind.valueOf(in.readUTF());
    if (kind == Kind.ECHO) {
      in.transferTo(socket.getOutputStream());
      return;
    }
    for (long left = in.readLong(); left > 0; ) {
      ByteBuffer part = (kind == Kind.TEXT ? text : noise).duplicate();
      part.limit((int) Math.min(left, part.limit()));
      while (part.hasRemaining()) {
        left -= socket.getChannel().write(part);
      }
    }
  }

  static void ask(Socket socket, Kind kind, long bytes) throws IOException {
    ByteArrayOutputStream request = new ByteArrayOutputStream();
    DataOutputStream fields = new DataOutputStream(request);
    fields.writeUTF(kind.name());
    if (kind != Kind.ECHO) {
      fields.writeLong(bytes);
    }
    request.writeTo(socket.getOutputStream());
  }

  int port() {
    return listener.port();
  }

  @Override
  public void close() throws IOException {
    listener.close();
  }
}
