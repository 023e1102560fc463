package dev.culvert.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.cli.access.AuditCommand;
import dev.culvert.cli.access.LoginCommand;
import dev.culvert.cli.access.OntologiesCommand;
import dev.culvert.cli.access.TokensCommand;
import dev.culvert.cli.automations.AutomationsCommand;
import dev.culvert.cli.automations.TraceCommand;
import dev.culvert.cli.builds.BuildsCommand;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.Environment;
import dev.culvert.cli.connectivity.ConnectivityCommand;
import dev.culvert.cli.console.ConsoleCommand;
import dev.culvert.cli.datasets.DatasetsCommand;
import dev.culvert.cli.health.HealthCommand;
import dev.culvert.cli.objects.DatasourceCommand;
import dev.culvert.cli.objects.ObjectTypesCommand;
import dev.culvert.cli.objects.ObjectsCommand;
import dev.culvert.cli.serve.ServeCommand;
import dev.culvert.cli.sql.SqlCommand;
import dev.culvert.cli.streams.StreamsCommand;
import dev.culvert.cli.transforms.TransformsCommand;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.lang.reflect.Constructor;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The {@code culvert} program. */
@Command(
    name = "culvert",
    description = "Brings tables from behind a firewall into datasets and live objects.",
    footer = {
      "%nTo begin:",
      "  culvert serve",
      "  culvert ontologies create plant",
      "  culvert connectivity agent register --ontology plant --api-name site-box"
    })
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          ServeCommand.class,
          LoginCommand.class,
          ConsoleCommand.class,
          OntologiesCommand.class,
          TokensCommand.class,
          AuditCommand.class,
          ConnectivityCommand.class,
          BuildsCommand.class,
          DatasetsCommand.class,
          ObjectTypesCommand.class,
          ObjectsCommand.class,
          DatasourceCommand.class,
          StreamsCommand.class,
          TransformsCommand.class,
          AutomationsCommand.class,
          TraceCommand.class,
          HealthCommand.class,
          SqlCommand.class);

  private final Cli cli;

  @Option(
      names = {"--help", "-h"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(names = "--version", versionHelp = true, description = "Show the version.")
  boolean version;

  @Option(names = "--json", scope = ScopeType.INHERIT, description = "Print one JSON value.")
  boolean json;

  private Main(Cli cli) {
    this.cli = cli;
  }

  @Option(
      names = "--ontology",
      paramLabel = "NAME",
      scope = ScopeType.INHERIT,
      description = "The ontology; else CULVERT_ONTOLOGY, or the token's own.")
  void ontology(String name) {
    cli.useOntology(name);
  }

  public static void main(String[] args) {
    // Left to itself, the JDK sends a POST again when the reply is lost.
    System.setProperty("sun.net.http.retryPost", "false");
    System.exit(
        run(
            new Environment(
                System.getenv(),
                System.in,
                new FileOutputStream(FileDescriptor.out),
                new FileOutputStream(FileDescriptor.err),
                Boolean.getBoolean("culvert.terminal")),
            args));
  }

  /** Runs one command line, and returns its exit code. */
  public static int run(Environment environment, String... args) {
    Cli cli = new Cli(environment);
    List<String> own = List.of(args).stream().takeWhile(word -> !word.equals("--")).toList();
    // Known before parsing, so that wrong usage is reported in JSON too.
    cli.useJson(own.contains("--json"));
    Failures failures = new Failures(cli);
    return commandLine(cli, own)
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(new PrintWriter(new OutputStreamWriter(environment.out(), UTF_8), true))
        .setErr(new PrintWriter(new OutputStreamWriter(environment.err(), UTF_8), true))
        .setParameterExceptionHandler(failures)
        .setExecutionExceptionHandler(failures)
        .execute(args);
  }

  /** Describing every command to picocli is slow, so only the one that is named is described. */
  static CommandLine commandLine(Cli cli, List<String> words) {
    CommandLine root = new CommandLine(new Main(cli), factory(cli));
    root.getCommandSpec().version("culvert " + Version.current());
    String first = words.stream().filter(word -> !word.equals("--json")).findFirst().orElse("");
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(type -> type.getAnnotation(Command.class).name().equals(first))
            .toList();
    for (Class<?> type : named.isEmpty() ? COMMANDS : named) {
      root.addSubcommand(new CommandLine(type, factory(cli)));
    }
    return root;
  }

  /** A command's constructor may take the {@link Cli}. */
  private static CommandLine.IFactory factory(Cli cli) {
    return new CommandLine.IFactory() {
      @Override
      public <K> K create(Class<K> type) throws Exception {
        for (Constructor<?> constructor : type.getDeclaredConstructors()) {
          if (List.of(constructor.getParameterTypes()).equals(List.of(Cli.class))) {
            constructor.setAccessible(true);
            return type.cast(constructor.newInstance(cli));
          }
        }
        return CommandLine.defaultFactory().create(type);
      }
    };
  }
}
