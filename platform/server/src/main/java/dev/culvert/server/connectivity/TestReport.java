package dev.culvert.server.connectivity;

import dev.culvert.proto.v1.TestConnectionReply;
import dev.culvert.store.errors.Failure;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The steps on the way to a source, up to the first that failed.
 *
 * @param error what a build would fail with
 */
public record TestReport(List<Step> checks, @Nullable Failure error) {
  /** With {@code warning}, imports work, but the hint is worth following. */
  public record Step(String name, boolean ok, boolean warning, String detail, String hint) {}

  static TestReport of(TestConnectionReply reply) {
    return new TestReport(
        reply.getChecksList().stream()
            .map(
                check ->
                    new Step(
                        check.getName(),
                        check.getOk(),
                        check.getWarning(),
                        check.getDetail(),
                        check.getHint()))
            .toList(),
        reply.hasCause() ? SourceClient.failure(reply.getCause()) : null);
  }

  /** For a connection that cannot be tried at all. */
  static TestReport untried(String step, Failure why) {
    return new TestReport(List.of(new Step(step, false, false, why.message(), why.hint())), why);
  }
}
