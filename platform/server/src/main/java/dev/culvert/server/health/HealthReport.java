package dev.culvert.server.health;

import com.fasterxml.jackson.annotation.JsonProperty;
import dev.culvert.server.mail.Address;
import dev.culvert.server.mail.Outbox;
import dev.culvert.store.resources.Resource;
import dev.culvert.store.resources.ResourceKind;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;

/**
 * The health of a dataset, an agent or a stream.
 *
 * @param status the worst of its checks'
 */
public record HealthReport(
    String rid,
    String apiName,
    ResourceKind kind,
    CheckStatus status,
    List<Result> checks,
    @JsonProperty("notify") List<Address> recipients,
    Outbox.Unsent unsentMail,
    List<String> warnings) {

  /**
   * How one check stands.
   *
   * @param since when it took this status
   */
  public record Result(
      String type, CheckStatus status, String detail, Instant since, HealthCheck definition) {}

  static HealthReport of(MonitoredResource monitored, Outbox.Unsent unsent, List<String> warnings) {
    List<Result> checks =
        monitored.state().checks().stream()
            .map(
                each ->
                    new Result(
                        each.check().label(),
                        each.status(),
                        each.detail(),
                        each.since(),
                        each.check()))
            .toList();
    Resource resource = monitored.resource();
    return new HealthReport(
        resource.rid(),
        resource.apiName(),
        resource.kind(),
        checks.stream()
            .map(Result::status)
            .max(Comparator.naturalOrder())
            .orElse(CheckStatus.PASSED),
        checks,
        monitored.definition().to(),
        unsent,
        warnings);
  }
}
