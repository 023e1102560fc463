package dev.culvert.worker.sources.sqlserver;

import static dev.culvert.worker.sources.sqlserver.PreloginPackets.ENCRYPT_NOT_SUPPORTED;
import static dev.culvert.worker.sources.sqlserver.PreloginPackets.ENCRYPT_ON;

import dev.culvert.worker.sources.sockets.DialledSocket;
import dev.culvert.worker.sources.sockets.SourceTrust;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.Socket;
import org.bouncycastle.tls.TlsClientProtocol;

/**
 * Encrypts a session beneath the driver, for {@code tls: legacy}. Java's own TLS can be allowed an
 * old algorithm only for the whole process, so this one is Bouncy Castle's. The server is asked to
 * encrypt everything, and the driver is told that the server cannot.
 */
final class LegacyTls {
  private final Socket socket;
  private final SourceTrust trust;
  private final ByteArrayOutputStream prelogin = new ByteArrayOutputStream();
  private final ByteArrayOutputStream flight = new ByteArrayOutputStream();
  private final SwitchedStreams driver = new SwitchedStreams(prelogin, this::start);
  private final SwitchedStreams records = new SwitchedStreams(flight, this::exchange);

  /** The server cannot encrypt. */
  static final class NotOffered extends IOException {
    private static final long serialVersionUID = 1L;
  }

  static final class HandshakeFailed extends IOException {
    private static final long serialVersionUID = 1L;

    HandshakeFailed(IOException cause) {
      super(cause);
    }
  }

  private LegacyTls(Socket socket, SourceTrust trust) {
    this.socket = socket;
    this.trust = trust;
  }

  static Socket over(Socket dialled, SourceTrust trust) throws IOException {
    SwitchedStreams driver = new LegacyTls(dialled, trust).driver;
    return new DialledSocket(dialled, driver.input(), driver.output());
  }

  /** The driver has written its pre-login, and gets the reply once the session is encrypted. */
  private byte[] start() throws IOException {
    byte[] request = prelogin.toByteArray();
    PreloginPackets.swapEncryption(request, ENCRYPT_ON);
    socket.getOutputStream().write(request);
    socket.getOutputStream().flush();
    byte[] reply = PreloginPackets.read(socket.getInputStream());
    if (PreloginPackets.swapEncryption(reply, ENCRYPT_NOT_SUPPORTED) == ENCRYPT_NOT_SUPPORTED) {
      throw new NotOffered();
    }
    TlsClientProtocol tls = new TlsClientProtocol(records.input(), records.output());
    try {
      tls.connect(new LegacyTlsClient(trust));
    } catch (IOException e) {
      throw new HandshakeFailed(e);
    }
    records.switchTo(socket.getInputStream(), socket.getOutputStream());
    driver.switchTo(tls.getInputStream(), tls.getOutputStream());
    return reply;
  }

  /** All that the client says before the server's next turn is one packet. */
  private byte[] exchange() throws IOException {
    if (flight.size() > 0) {
      PreloginPackets.write(socket.getOutputStream(), flight.toByteArray());
      flight.reset();
    }
    return PreloginPackets.body(PreloginPackets.read(socket.getInputStream()));
  }
}
