package dev.culvert.serve;

import com.google.common.base.Joiner;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.CommandFailure;
import dev.culvert.proto.wire.HostPort;
import dev.culvert.server.api.ServerCertificate;
import dev.culvert.store.limits.Limits;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "serve",
    description = "Run the platform: a server, a relay and a worker, or some of them.",
    sortOptions = false,
    footer = {
      "%nExample, for agents on other machines:",
      "  culvert serve --relay-listen 0.0.0.0:7443 --relay-address culvert.example.com:7443"
    })
public final class ServeCommand implements Callable<Integer> {
  private final Cli cli;

  @Spec private CommandSpec spec;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "Where all is kept: ~/.local/share/culvert, or /var/lib/culvert for root.")
  private @Nullable Path data;

  @Option(
      names = "--listen",
      paramLabel = "HOST:PORT",
      description = "Where the API and the probes listen: ${DEFAULT-VALUE} unless given.")
  private String listen = "127.0.0.1:7400";

  @Option(names = "--tls-cert", paramLabel = "F", description = "The API's PEM certificate chain.")
  private @Nullable Path tlsCert;

  @Option(names = "--tls-key", paramLabel = "F", description = "Its PEM private key.")
  private @Nullable Path tlsKey;

  @Option(names = "--behind-proxy", description = "A proxy in front of the API provides TLS.")
  private boolean behindProxy;

  @Option(
      names = "--relay-listen",
      paramLabel = "HOST:PORT",
      description = "Where the relay listens: ${DEFAULT-VALUE} unless given.")
  private String relayListen = "127.0.0.1:7443";

  @Option(
      names = "--relay-address",
      paramLabel = "HOST:PORT",
      description = "What agents and publishers dial, if not --relay-listen.")
  private @Nullable String relayAddress;

  @Option(
      names = "--database-url",
      paramLabel = "URL",
      description =
          "A jdbc:postgresql: URL to use in place of the private cluster; or set CULVERT_DATABASE_URL.")
  private @Nullable String databaseUrl;

  @Mixin private StorageOptions storage = new StorageOptions();

  @Mixin private RoleOptions roles = new RoleOptions();

  @Mixin private MailOptions mail = new MailOptions();

  @Mixin private LogOptions log = new LogOptions();

  @Option(names = "--limit", paramLabel = "NAME=N", description = "Change a limit.")
  private Map<String, Long> limits = new LinkedHashMap<>();

  public ServeCommand(Cli cli) {
    this.cli = cli;
  }

  @Override
  public Integer call() throws Exception {
    ServeSettings settings = settings();
    log.apply(settings.roles());
    ServeProcess.runUntilSignalled(settings, cli.environment().variable("PATH").orElse(""));
    return 0;
  }

  private ServeSettings settings() {
    if ((tlsCert == null) != (tlsKey == null)) {
      throw new ParameterException(spec.commandLine(), "--tls-cert and --tls-key go together");
    }
    ServerCertificate certificate =
        tlsCert == null || tlsKey == null ? null : new ServerCertificate(tlsCert, tlsKey);
    RoleSettings roleSettings = roles.settings(spec, cli);
    String database =
        databaseUrl == null
            ? cli.environment().variable("CULVERT_DATABASE_URL").orElse(null)
            : databaseUrl;
    requireWhatIsShared(roleSettings.roles(), database);
    HostPort api = address(spec, "--listen", listen);
    if (roleSettings.roles().contains(ProcessRole.SERVER)
        && certificate == null
        && !behindProxy
        && !isLoopback(api)) {
      throw new CommandFailure(
          "INVALID_ARGUMENT",
          "--listen " + api + " is not on loopback, so tokens would cross the network in the clear",
          "Add --tls-cert and --tls-key, or --behind-proxy if a proxy provides TLS.");
    }
    HostPort relay = address(spec, "--relay-listen", relayListen);
    return new ServeSettings(
        Path.of(System.getProperty("culvert.home", ".")),
        roleSettings,
        data == null ? cli.environment().defaultDataDirectory() : data,
        api,
        certificate,
        behindProxy,
        relay,
        relayAddress == null ? null : address(spec, "--relay-address", relayAddress),
        database,
        storage,
        mail.mailer(cli),
        Limits.of(limits));
  }

  /** A process that fell back on a database or a folder of its own would be a second platform. */
  private void requireWhatIsShared(Set<ProcessRole> has, @Nullable String database) {
    boolean server = has.contains(ProcessRole.SERVER);
    boolean worker = has.contains(ProcessRole.WORKER);
    String given = "--roles " + Joiner.on(',').join(has);
    if (!server && !worker && database != null) {
      throw new ParameterException(
          spec.commandLine(),
          "a relay's host must not hold the database's login: unset CULVERT_DATABASE_URL");
    }
    if ((server || worker) && has.size() < ProcessRole.values().length && database == null) {
      throw new ParameterException(
          spec.commandLine(),
          given
              + " needs the database that all share: give --database-url or CULVERT_DATABASE_URL");
    }
    if (server != worker && storage.location() == null) {
      throw new ParameterException(
          spec.commandLine(),
          given + " needs the storage that all share: give --storage DIR or s3://BUCKET/PREFIX");
    }
  }

  static HostPort address(CommandSpec spec, String option, String text) {
    try {
      return HostPort.parse(text);
    } catch (IllegalArgumentException e) {
      throw new ParameterException(spec.commandLine(), option + ": " + e.getMessage());
    }
  }

  private boolean isLoopback(HostPort address) {
    try {
      return InetAddress.getByName(address.host()).isLoopbackAddress();
    } catch (UnknownHostException e) {
      throw new ParameterException(spec.commandLine(), "--listen: unknown host " + address.host());
    }
  }
}
