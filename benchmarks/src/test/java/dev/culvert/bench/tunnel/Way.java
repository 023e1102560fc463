package dev.culvert.bench.tunnel;

import dev.culvert.bench.Report;
import dev.culvert.relay.Listener;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;

/** A way from the worker to the source, over three hops, and what is measured on it. */
interface Way extends AutoCloseable {
  Socket open() throws IOException;

  /** Megabytes a second, from the request to the clean end. */
  default double rate(Payloads.Kind kind, long bytes) throws Exception {
    try (Socket socket = open()) {

      return bytes / 1e6 / Report.seconds(() -> fetch(socket, kind, bytes));
    }
  }

  static void fetch(Socket socket, Payloads.Kind kind, long bytes) throws IOException {
    Payloads.ask(socket, kind, bytes);
    InputStream in = socket.getInputStream();
    byte[] buffer = new byte[128 * 1024];
    long received = 0;
    for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
      received += count;
    }
    if (received != bytes) {
      throw new IOException("Asked for " + bytes + " bytes, and got " + received);
    }
  }

  /** The median milliseconds of one byte's round trip, while another tunnel fills the link. */
  default double roundTripBesideBulk() throws Exception {
    try (Socket bulk = open();
        Socket echo = open()) {
      Payloads.ask(echo, Payloads.Kind.ECHO, 0);
      Payloads.ask(bulk, Payloads.Kind.NOISE, Long.MAX_VALUE);
      bulk.getInputStream().skipNBytes(2_000_000);
      Listener.spawn(() -> bulk.getInputStream().transferTo(OutputStream.nullOutputStream()));
      double[] millis = new double[9];
      for (int i = 0; i < millis.length; i++) {
        millis[i] = 1000 * Report.seconds(() -> Listener.assertEchoes(echo));
      }
      return Report.median(millis);
    }
  }
}
