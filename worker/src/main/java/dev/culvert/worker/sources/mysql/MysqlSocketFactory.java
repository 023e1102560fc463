package dev.culvert.worker.sources.mysql;

import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.protocol.ServerSession;
import com.mysql.cj.protocol.SocketConnection;
import com.mysql.cj.protocol.SocketFactory;
import dev.culvert.worker.sources.sockets.SourceLink;
import java.io.Closeable;
import java.io.IOException;
import javax.net.ssl.SSLSocket;

/** For the driver's {@code socketFactory}: dials and secures through the session's link. */
@SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // The driver's own signatures.
public final class MysqlSocketFactory implements SocketFactory {
  /** The property that holds the {@link SourceLink#key}. */
  static final String LINK = "culvertLink";

  @Override
  public <T extends Closeable> T connect(
      String host, int port, PropertySet properties, int loginTimeout) throws IOException {
    return (T) link(properties).dial();
  }

  @Override
  public <T extends Closeable> T performTlsHandshake(
      SocketConnection connection, ServerSession session) throws IOException {
    SSLSocket secured =
        link(connection.getPropertySet())
            .trust()
            .secure(connection.getMysqlSocket(), connection.getPort());
    secured.startHandshake();
    return (T) secured;
  }

  private static SourceLink link(PropertySet properties) throws IOException {
    return SourceLink.find(properties.getStringProperty(LINK).getValue());
  }
}
