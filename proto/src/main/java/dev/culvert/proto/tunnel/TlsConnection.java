package dev.culvert.proto.tunnel;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.culvert.proto.wire.HostPort;
import io.netty.buffer.ByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.util.ReferenceCountUtil;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.SocketTimeoutException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.Objects;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;

/**
 * A TLS connection for one reading and one writing thread, each of which does its own cryptography.
 * It stands in for {@code SSLSocket}, whose AES-GCM is several times slower than BoringSSL's on
 * Java 17. Not safe by itself: {@link Tunnel} holds the locks.
 */
public final class TlsConnection implements Incoming, AutoCloseable {
  private static final int RECORD_BYTES = 17 * 1024;

  private final SocketChannel channel;
  private final SSLEngine engine;
  private final Readiness readable;
  private final Readiness writable;
  private final DirectBuffer received = new DirectBuffer(8 * RECORD_BYTES);
  private final DirectBuffer decrypted = new DirectBuffer(RECORD_BYTES);
  private final DirectBuffer unsent = new DirectBuffer(8 * RECORD_BYTES);

  private TlsConnection(SocketChannel channel, SSLEngine engine) {
    this.channel = channel;
    this.engine = engine;
    this.readable = new Readiness(channel, SelectionKey.OP_READ);
    this.writable = new Readiness(channel, SelectionKey.OP_WRITE);
  }

  /** Takes over the channel, and closes it if the handshake fails. */
  public static TlsConnection open(
      SocketChannel channel, SslContext tls, HostPort peer, Duration limit) throws IOException {
    TlsConnection connection =
        new TlsConnection(
            channel, tls.newEngine(ByteBufAllocator.DEFAULT, peer.host(), peer.port()));
    try {
      channel.configureBlocking(false);
      connection.handshake(System.nanoTime() + limit.toNanos());
      return connection;
    } catch (IOException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  private void handshake(long deadline) throws IOException {
    engine.beginHandshake();
    while (true) {
      switch (engine.getHandshakeStatus()) {
        case NEED_TASK -> engine.getDelegatedTask().run();
        case NEED_WRAP -> {
          ByteBuffer out = unsent.get().clear();
          SSLEngineResult result = engine.wrap(ByteBuffer.allocate(0), out);
          out.flip();
          flush();
          if (result.getStatus() == SSLEngineResult.Status.CLOSED) {
            throw new SSLException("The TLS handshake was refused");
          }
        }
        case NEED_UNWRAP, NEED_UNWRAP_AGAIN -> {
          // Also without new bytes: after a task, this call is what resumes the handshake.
          if (!decryptRecord()
              && engine.getHandshakeStatus() == SSLEngineResult.HandshakeStatus.NEED_UNWRAP
              && !receive()) {
            if (deadline - System.nanoTime() <= 0) {
              throw new SocketTimeoutException("The TLS handshake timed out");
            }
            awaitBytes(deadline - System.nanoTime());
          }
        }
        case FINISHED, NOT_HANDSHAKING -> {
          return;
        }
      }
    }
  }

  /** The protocol that ALPN chose, or an empty text. */
  public String protocol() {
    return Objects.requireNonNullElse(engine.getApplicationProtocol(), "");
  }

  @Override
  public ByteBuffer poll() throws IOException {
    ByteBuffer plain = decrypted.get();
    boolean more = true;
    while (more && !plain.hasRemaining()) {
      more = (received.get().hasRemaining() && decryptRecord()) || receive();
    }
    return plain;
  }

  @Override
  public void awaitBytes(long nanos) throws IOException {
    readable.await(nanos);
  }

  private boolean decryptRecord() throws IOException {
    ByteBuffer in = received.get();
    ByteBuffer plain = decrypted.get().clear();
    SSLEngineResult result;
    try {
      result = engine.unwrap(in, plain);
    } finally {
      plain.flip();
    }
    return switch (result.getStatus()) {
      case OK -> true;
      case BUFFER_UNDERFLOW -> false;
      case CLOSED -> throw new EOFException("the relay closed the connection");
      case BUFFER_OVERFLOW -> throw new SSLException("A TLS record is too large");
    };
  }

  private boolean receive() throws IOException {
    ByteBuffer in = received.get().compact();
    int count;
    try {
      count = channel.read(in);
    } finally {
      in.flip();
    }
    if (count < 0) {
      throw new EOFException("the connection to the relay was closed");
    }
    return count > 0;
  }

  /** Returns once the kernel has all of the bytes. */
  void write(ByteBuffer plain) throws IOException {
    flush();
    while (plain.hasRemaining()) {
      encrypt(plain);
      flush();
    }
  }

  /** Sends a few bytes without waiting, or none of them if earlier ones are still stuck. */
  void offer(ByteBuffer plain) throws IOException {
    ByteBuffer out = unsent.get();
    channel.write(out);
    if (!out.hasRemaining()) {
      encrypt(plain);
      channel.write(out);
    }
  }

  private void encrypt(ByteBuffer plain) throws IOException {
    ByteBuffer out = unsent.get().clear();
    try {
      while (plain.hasRemaining() && out.remaining() >= RECORD_BYTES) {
        if (engine.wrap(plain, out).getStatus() != SSLEngineResult.Status.OK) {
          throw new EOFException("the relay closed the connection");
        }
      }
    } finally {
      out.flip();
    }
  }

  private void flush() throws IOException {
    ByteBuffer out = unsent.get();
    while (out.hasRemaining()) {
      if (channel.write(out) == 0) {
        writable.await(SECONDS.toNanos(10));
      }
    }
  }

  /** Any thread may call this. The reader and the writer fail with an {@link IOException}. */
  void disconnect() {
    try {
      channel.close();
      readable.close();
      writable.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Frees native memory, so no other thread may be reading or writing. */
  @Override
  public void close() {
    disconnect();
    received.free();
    decrypted.free();
    unsent.free();
    ReferenceCountUtil.release(engine);
  }
}
