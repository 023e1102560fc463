package dev.culvert.cli;

import dev.culvert.cli.client.Cli;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.ISetter;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ScopeType;

/** The options that every command takes. Read from annotations, they would slow each start. */
final class CommonOptions {
  private CommonOptions() {}

  static CommandLine addTo(CommandLine line, Cli cli) {
    ISetter ontology =
        new ISetter() {
          @Override
          public <T> @Nullable T set(T name) {
            cli.useOntology((String) name);
            return null;
          }
        };
    line.getCommandSpec()
        .addOption(inherited("Show this help.", "--help", "-h").usageHelp(true).build())
        .addOption(inherited("Print one JSON value.", "--json").build())
        .addOption(
            inherited("The ontology; else CULVERT_ONTOLOGY, or the token's own.", "--ontology")
                .type(String.class)
                .paramLabel("NAME")
                .hasInitialValue(false)
                .setter(ontology)
                .build());
    return line;
  }

  private static OptionSpec.Builder inherited(String description, String... names) {
    return OptionSpec.builder(names).description(description).scopeType(ScopeType.INHERIT);
  }
}
