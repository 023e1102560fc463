package dev.culvert.serve;

import static dev.culvert.serve.ProcessRole.RELAY;
import static dev.culvert.serve.ProcessRole.SERVER;
import static dev.culvert.serve.ProcessRole.WORKER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Joiner;
import com.google.common.net.InetAddresses;
import dev.culvert.cli.client.Cli;
import dev.culvert.proto.wire.HostPort;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The options of {@code serve} that give a process its roles, and its way to the others. */
final class RoleOptions {
  private static final int SERVER_PORT = 7444;
  private static final List<String> REPLACEABLE =
      List.of("admin.token", "authority.pem", "automations.key", "sealing.key");

  /**
   * A flag that no role of the process uses is a mistake, and may be a secret in the wrong place.
   */
  private static final Map<String, Set<ProcessRole>> USED_BY =
      Map.ofEntries(
          usedBy("--database-url", SERVER, WORKER),
          usedBy("--storage", SERVER, WORKER),
          usedBy("--internal-listen", SERVER, WORKER),
          usedBy("--internal-address", SERVER, WORKER),
          usedBy("--replace", SERVER, WORKER),
          usedBy("--smtp", SERVER),
          usedBy("--smtp-password-file", SERVER),
          usedBy("--smtp-ca", SERVER),
          usedBy("--mail-from", SERVER),
          usedBy("--relay-listen", RELAY),
          usedBy("--relay-address", RELAY),
          usedBy("--join-token-file", RELAY),
          usedBy("--server", RELAY));

  @Option(
      names = "--roles",
      split = ",",
      paramLabel = "ROLE",
      description = "Some of server, relay and worker; all three unless given.")
  private @Nullable Set<ProcessRole> roles;

  @Option(
      names = "--internal-listen",
      paramLabel = "HOST:PORT",
      description =
          "Where a server or worker listens for other roles. With --roles: 127.0.0.1:7444 for a"
              + " server, and a free loopback port for a worker.")
  private @Nullable String listen;

  @Option(
      names = "--internal-address",
      paramLabel = "HOST:PORT",
      description = "What other roles dial, if not --internal-listen.")
  private @Nullable String address;

  @Option(
      names = "--join-token-file",
      paramLabel = "F",
      description =
          "For a relay's first start: holds the token of culvert nodes add-relay; - is stdin.")
  private @Nullable String tokenFile;

  @Option(
      names = "--server",
      paramLabel = "HOST:PORT",
      description = "For a relay: dial this server, and not those that it learns of. Repeatable.")
  private List<String> servers = new ArrayList<>();

  @Option(
      names = "--replace",
      paramLabel = "FILE",
      description =
          "Give up a lost admin.token, authority.pem, automations.key or sealing.key for a new one.")
  private Set<String> replace = new LinkedHashSet<>();

  /** The options, checked against each other. */
  RoleSettings settings(CommandSpec spec, Cli cli) {
    if (roles != null && roles.isEmpty()) {
      throw usage(spec, "--roles needs some of server, relay and worker");
    }
    Set<ProcessRole> has = roles == null ? EnumSet.allOf(ProcessRole.class) : EnumSet.copyOf(roles);
    for (OptionSpec option : spec.commandLine().getParseResult().matchedOptions()) {
      String flag = option.longestName();
      if (Collections.disjoint(USED_BY.getOrDefault(flag, has), has)) {
        throw usage(
            spec, flag + " is not for --roles " + Joiner.on(',').join(has) + ": leave it out");
      }
    }
    if (has.contains(SERVER) && (tokenFile != null || !servers.isEmpty())) {
      throw usage(
          spec, "--join-token-file and --server are for a relay that runs apart from a server");
    }
    if (!REPLACEABLE.containsAll(replace)) {
      throw usage(spec, "--replace takes one of " + String.join(", ", REPLACEABLE));
    }
    for (String file : replace) {
      ProcessRole holder = file.equals("sealing.key") ? WORKER : SERVER;
      if (!has.contains(holder)) {
        throw usage(spec, "--replace " + file + " is for a " + holder + ", which holds that file");
      }
    }
    InetSocketAddress internal = internalListen(spec, has);
    if (internal == null && address != null) {
      throw usage(spec, "--internal-address needs --internal-listen");
    }
    return new RoleSettings(
        has,
        internal,
        address == null ? null : ServeCommand.address(spec, "--internal-address", address),
        tokenFile == null ? null : () -> new String(cli.read(requireNonNull(tokenFile)), UTF_8),
        servers.stream().map(each -> ServeCommand.address(spec, "--server", each)).toList(),
        replace);
  }

  private @Nullable InetSocketAddress internalListen(CommandSpec spec, Set<ProcessRole> has) {
    if (listen != null) {
      HostPort given = ServeCommand.address(spec, "--internal-listen", listen);
      InetSocketAddress resolved = new InetSocketAddress(given.host(), given.port());
      if (resolved.isUnresolved()) {
        throw usage(spec, "--internal-listen: unknown host " + given.host());
      }
      return resolved;
    }
    if (has.size() == ProcessRole.values().length || has.equals(Set.of(RELAY))) {
      return null;
    }
    return new InetSocketAddress(
        InetAddresses.forString("127.0.0.1"), has.contains(SERVER) ? SERVER_PORT : 0);
  }

  private static Map.Entry<String, Set<ProcessRole>> usedBy(String flag, ProcessRole... roles) {
    return Map.entry(flag, Set.of(roles));
  }

  private static ParameterException usage(CommandSpec spec, String message) {
    return new ParameterException(spec.commandLine(), message);
  }
}
