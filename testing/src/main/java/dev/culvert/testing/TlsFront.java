package dev.culvert.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import javax.net.ssl.SSLContext;

/** Gives GreenMail, which has no STARTTLS, that or plain TLS, under a certificate of our choice. */
public final class TlsFront implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 10, InetAddress.getLoopbackAddress());
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public TlsFront(int behind, TestAuthority.Identity identity, boolean startTls) throws Exception {
    SSLContext context = identity.serverContext();
    var unused =
        threads.submit(
            () -> {
              try (Socket client = listener.accept();
                  Socket server = new Socket(InetAddress.getLoopbackAddress(), behind)) {
                if (startTls) {
                  client.getOutputStream().write(line(server).getBytes(UTF_8));
                  line(client);
                  client.getOutputStream().write("250-front\r\n250 STARTTLS\r\n".getBytes(UTF_8));
                  if (!line(client).equals("STARTTLS\r\n")) {
                    throw new IOException("the client did not ask for STARTTLS");
                  }
                  client.getOutputStream().write("220 go ahead\r\n".getBytes(UTF_8));
                }
                Socket secure = context.getSocketFactory().createSocket(client, null, true);
                var unusedToo =
                    threads.submit(
                        () -> server.getInputStream().transferTo(secure.getOutputStream()));
                return secure.getInputStream().transferTo(server.getOutputStream());
              }
            });
  }

  public int port() {
    return listener.getLocalPort();
  }

  private static String line(Socket socket) throws IOException {
    StringBuilder line = new StringBuilder();
    for (int next = 0; next != '\n' && next != -1; line.append((char) next)) {
      next = socket.getInputStream().read();
    }
    return line.toString();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    threads.shutdownNow();
  }
}
