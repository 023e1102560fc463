package dev.culvert.serve;

import static java.util.Objects.requireNonNull;

import dev.culvert.proto.wire.HostPort;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A process's roles, and its way to the others.
 *
 * @param internalListen null if that port stays shut
 * @param internalAddress null if the others dial where it listens
 * @param joinToken reads the token, if a file was named
 * @param servers the only ones that a relay dials, if any are given
 * @param replace the names of the lost files that may be made anew
 */
record RoleSettings(
    Set<ProcessRole> roles,
    @Nullable InetSocketAddress internalListen,
    @Nullable HostPort internalAddress,
    @Nullable Supplier<String> joinToken,
    List<HostPort> servers,
    Set<String> replace) {

  /** What the others dial, given the port that was opened. */
  HostPort dialled(int port) {
    if (internalAddress != null) {
      return internalAddress;
    }
    InetSocketAddress listen = requireNonNull(internalListen);
    return new HostPort(
        listen.getAddress().isAnyLocalAddress() ? hostName() : listen.getHostString(), port);
  }

  /** The kernel's, since asking Java for it waits for DNS. */
  static String hostName() {
    try {
      return Files.readAllLines(Path.of("/proc/sys/kernel/hostname")).get(0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
