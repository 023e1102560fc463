package dev.culvert.agent.cli;

import dev.culvert.agent.home.Credentials;
import dev.culvert.agent.network.ProxyOptions;
import dev.culvert.agent.network.WebProxy;
import dev.culvert.agent.output.Output;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "proxy",
    description =
        "Changes the proxy or its login, which `enroll` remembered. With no flag, shows the proxy.",
    footer =
        "%nExample:%n  culvert-agent proxy --home DIR --proxy http://proxy.plant:3128 --proxy-login-file F")
final class ProxyCommand implements Runnable {
  @Spec CommandSpec spec;
  @Mixin HomeOption homeOption;
  @Mixin ProxyOptions options;

  @Option(names = "--none", description = "Forget the proxy.")
  boolean none;

  @Override
  public void run() {
    Credentials credentials = Credentials.load(homeOption.home());
    Map<String, String> present =
        credentials.proxy().map(proxy -> Map.of("HTTPS_PROXY", proxy.toString())).orElse(Map.of());
    if (none && options.isGiven()) {
      throw new ParameterException(spec.commandLine(), "--none cannot be combined with a proxy.");
    }
    if (none || options.isGiven()) {
      credentials =
          credentials.with(none ? Optional.empty() : options.resolve(credentials.relay(), present));
      credentials.save(homeOption.home());
    }
    Optional<String> url = credentials.proxy().map(WebProxy::toString);
    Output.of(spec)
        .print(
            url.map(proxy -> "The agent dials through " + proxy)
                    .orElse("The agent remembers no proxy")
                + ". Restart a running agent after a change.",
            json -> json.writeStringField("proxy", url.orElse(null)));
  }
}
