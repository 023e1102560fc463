package dev.culvert.worker.sources.postgresql;

import dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice;
import dev.culvert.worker.sources.dialect.LoginContext;
import dev.culvert.worker.sources.sockets.DialledSocket;
import dev.culvert.worker.sources.sockets.SourceLink;
import java.io.IOException;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/**
 * What lies between the driver and the link. TLS starts here and not in the driver, so that {@link
 * StartupFilter} and {@link BackendMessages} work on plain messages, and a cancel is encrypted too.
 */
final class PostgresWire implements SourceLink.Layer {
  private static final int SSL_REQUEST = 80_877_103;

  private final LoginContext login;
  private final AtomicReference<@Nullable BackendMessages> first = new AtomicReference<>();

  /** The server answered no when asked for TLS. */
  static final class NoTlsException extends IOException {
    private static final long serialVersionUID = 1L;
  }

  PostgresWire(LoginContext login) {
    this.login = login;
  }

  @Override
  public Socket over(Socket dialled) throws IOException {
    Socket socket = dialled;
    if (login.source().tls() != TlsChoice.OFF) {
      if (!askForTls(dialled)) {
        throw new NoTlsException();
      }
      SSLSocket secured = login.link().trust().secure(dialled, login.url().port());
      secured.startHandshake();
      socket = secured;
    }
    BackendMessages messages =
        new BackendMessages(socket.getInputStream(), login.options(), login.link().memory());
    first.compareAndSet(null, messages);
    return new DialledSocket(socket, messages, new StartupFilter(socket.getOutputStream()));
  }

  /** Those of the login's own socket. Any later socket is for a cancel. */
  BackendMessages messages() {
    return Objects.requireNonNull(first.get());
  }

  static boolean askForTls(Socket socket) throws IOException {
    socket.setSoTimeout((int) LoginContext.TIMEOUT.toMillis());
    socket.getOutputStream().write(ByteBuffer.allocate(8).putInt(8).putInt(SSL_REQUEST).array());
    socket.getOutputStream().flush();
    int answer = socket.getInputStream().read();
    if (answer != 'S' && answer != 'N') {
      throw new IOException("it did not answer as PostgreSQL does");
    }
    return answer == 'S';
  }
}
