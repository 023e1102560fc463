package dev.culvert.worker.sources.postgresql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes TimeZone and DateStyle out of the driver's first message. The driver always sends its own,
 * which would hide those of the database and the role, and so change what {@code current_date} and
 * {@code '04/03/2025'} mean.
 */
final class StartupFilter extends FilterOutputStream {
  /** A length and a protocol version. Names and values follow, each ending in a zero byte. */
  private static final int HEADER_BYTES = 8;

  private static final int MAJOR_VERSION = 3;

  private static final Set<String> THE_SERVERS = Set.of("TimeZone", "DateStyle");

  private @Nullable ByteArrayOutputStream first = new ByteArrayOutputStream();

  StartupFilter(OutputStream out) {
    super(out);
  }

  @Override
  public void write(int value) throws IOException {
    (first == null ? out : first).write(value);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    (first == null ? out : first).write(bytes, offset, length);
  }

  @Override
  public void flush() throws IOException {
    if (first != null && first.size() > 0) {
      byte[] message = first.toByteArray();
      first = null;
      out.write(filtered(message));
    }
    out.flush();
  }

  private static byte[] filtered(byte[] message) {
    int version = ByteBuffer.wrap(message).getInt(4);
    if (version >> 16 != MAJOR_VERSION) {
      return message;
    }
    String[] words =
        new String(message, HEADER_BYTES, message.length - HEADER_BYTES - 1, ISO_8859_1)
            .split("\0", -1);
    StringBuilder kept = new StringBuilder();
    for (int i = 0; i + 1 < words.length; i += 2) {
      if (!THE_SERVERS.contains(words[i])) {
        kept.append(words[i]).append('\0').append(words[i + 1]).append('\0');
      }
    }
    byte[] body = kept.append('\0').toString().getBytes(ISO_8859_1);
    int length = HEADER_BYTES + body.length;
    return ByteBuffer.allocate(length).putInt(length).putInt(version).put(body).array();
  }
}
