package dev.culvert.agent.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.culvert.agent.control.AgentSettings;
import dev.culvert.agent.doctor.Diagnosis;
import dev.culvert.agent.doctor.Doctor;
import dev.culvert.agent.output.Output;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    description =
        "Tries the way to the platform and to each source, and gives the remedy for what fails.")
final class DoctorCommand implements Callable<Integer> {
  @Spec CommandSpec spec;
  @Mixin HomeOption homeOption;

  @Option(
      names = "--skip-sources",
      description =
          "Dials no source. Use it in a check that repeats: MySQL blocks a host that keeps connecting without a login.")
  boolean skipSources;

  @Override
  public Integer call() {
    List<Diagnosis> checks =
        new Doctor(homeOption.home(), AgentSettings.standard()).examine(!skipSources);
    Output.of(spec)
        .print(
            checks.stream().map(DoctorCommand::line).collect(Collectors.joining("\n")),
            json -> write(checks, json));
    return checks.stream().allMatch(Diagnosis::ok) ? 0 : 1;
  }

  private static String line(Diagnosis check) {
    String finding = check.name() + ": " + check.detail();
    return check.ok() ? "ok      " + finding : "FAILED  " + finding + "\n        " + check.hint();
  }

  private static void write(List<Diagnosis> checks, JsonGenerator json) throws IOException {
    json.writeArrayFieldStart("checks");
    for (Diagnosis check : checks) {
      json.writeStartObject();
      json.writeStringField("name", check.name());
      json.writeBooleanField("ok", check.ok());
      json.writeStringField("detail", check.detail());
      json.writeStringField("hint", check.ok() ? null : check.hint());
      json.writeEndObject();
    }
    json.writeEndArray();
  }
}
