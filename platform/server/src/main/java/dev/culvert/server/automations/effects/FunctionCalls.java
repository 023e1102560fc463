package dev.culvert.server.automations.effects;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonRawValue;
import com.google.common.base.Suppliers;
import com.google.common.base.Throwables;
import com.google.common.hash.Hashing;
import dev.culvert.server.automations.definition.Automation;
import dev.culvert.server.automations.definition.Effect;
import dev.culvert.server.automations.runs.Attempt;
import dev.culvert.store.connectivity.EgressDefinition;
import dev.culvert.store.database.Database;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import dev.culvert.store.json.Json;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import dev.culvert.store.resources.ResourceKind;
import dev.culvert.store.resources.Resources;
import java.io.IOException;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpTimeoutException;
import java.nio.channels.UnresolvedAddressException;
import java.time.Clock;
import java.time.Duration;
import java.util.Base64;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Calls functions, signed as Standard Webhooks says. Of a reply, only the status is kept. */
public final class FunctionCalls {
  private static final int GONE = 410;

  @JsonInclude(JsonInclude.Include.NON_NULL)
  private record Body(
      String automation,
      String chainId,
      String run,
      @JsonRawValue String objects,
      Attempt.@Nullable Sync sync,
      Attempt.@Nullable Failed failed) {}

  private final Database database;
  private final SigningSecrets secrets;
  private final Duration timeout;
  private final Clock clock;
  private final Supplier<HttpClient> client =
      Suppliers.memoize(
          () ->
              HttpClient.newBuilder()
                  .version(HttpClient.Version.HTTP_1_1)
                  .followRedirects(HttpClient.Redirect.NEVER)
                  .proxy(HttpClient.Builder.NO_PROXY)
                  .build());

  public FunctionCalls(Database database, SigningSecrets secrets, Limits limits, Clock clock) {
    this.database = database;
    this.secrets = secrets;
    this.clock = clock;
    timeout = Duration.ofSeconds(limits.get(Limit.FUNCTION_SECONDS));
  }

  /** Returns what the receiver answered, if it took the call. */
  String call(Attempt run, Effect.Function function, String id) throws InterruptedException {
    requireAllowed(run.automation(), function);
    HttpRequest request = request(run, function, id);
    String receiver = "the function at " + request.uri().getRawAuthority();
    long start = System.nanoTime();
    // Once the status has come it decides, whatever becomes of the rest of the reply.
    AtomicInteger status = new AtomicInteger();
    try {
      client
          .get()
          .send(
              request,
              reply -> {
                status.set(reply.statusCode());
                return new DiscardedReply(timeout.minusNanos(System.nanoTime() - start));
              });
    } catch (IOException e) {
      if (status.get() == 0) {
        throw unanswered(receiver, e);
      }
    }
    if (status.get() / 100 != 2) {
      String hint =
          status.get() / 100 == 3
              ? "Redirects are not followed: put the final address in url."
              : "See the receiver's log. Any status from 200 to 299 counts as done.";
      throw new CulvertException(
          new Failure(ErrorCode.UNAVAILABLE, receiver + " answered " + status, hint),
          status.get() != GONE,
          null);
    }
    return "answered " + status;
  }

  /** The policy may have changed since the automation was put. */
  private void requireAllowed(Automation automation, Effect.Function function) {
    String ontology = automation.resource().ontologyRid();
    Optional<String> obstacle =
        database
            .query(
                handle -> Resources.find(handle, ontology, ResourceKind.EGRESS, function.egress()))
            .map(policy -> function.obstacle(policy.definition(EgressDefinition.class)))
            .orElse(
                Optional.of("the egress policy \"" + function.egress() + "\" has been deleted"));
    if (obstacle.isPresent()) {
      throw new CulvertException(
          ErrorCode.TARGET_NOT_ALLOWED,
          obstacle.get(),
          "Correct the url or the policy, then replay the run.");
    }
  }

  private HttpRequest request(Attempt run, Effect.Function function, String id) {
    String name = run.automation().resource().apiName();
    byte[] body =
        Json.write(
                new Body(name, run.chainId(), run.rid(), run.objects(), run.sync(), run.failed()))
            .getBytes(UTF_8);
    String timestamp = Long.toString(clock.instant().getEpochSecond());
    byte[] signature =
        Hashing.hmacSha256(secrets.open(run.automation()))
            .newHasher()
            .putString(id + "." + timestamp + ".", UTF_8)
            .putBytes(body)
            .hash()
            .asBytes();
    return HttpRequest.newBuilder(URI.create(function.url()))
        .timeout(timeout)
        .header("Content-Type", "application/json")
        .header("User-Agent", "Culvert")
        .header("webhook-id", id)
        .header("webhook-timestamp", timestamp)
        .header("webhook-signature", "v1," + Base64.getEncoder().encodeToString(signature))
        .POST(HttpRequest.BodyPublishers.ofByteArray(body))
        .build();
  }

  /** The client gives no words for a failure to connect, and quotes a reply that is not HTTP. */
  private CulvertException unanswered(String receiver, IOException thrown) {
    if (thrown instanceof HttpTimeoutException) {
      return CulvertException.retryable(
          ErrorCode.TIMEOUT,
          "%s did not answer in %s seconds (%s)"
              .formatted(receiver, timeout.toSeconds(), Limit.FUNCTION_SECONDS.setting()),
          "Have it answer first, and do its work afterwards.",
          thrown);
    }
    Throwable cause = Throwables.getRootCause(thrown);
    String reason = "the connection ended without an HTTP reply";
    if (cause instanceof UnresolvedAddressException) {
      reason = "its name does not resolve";
    } else if (thrown instanceof ConnectException) {
      reason = "it takes no connection";
    } else if (thrown instanceof SSLException) {
      reason = "TLS failed: " + cause.getMessage();
    }
    return CulvertException.retryable(
        ErrorCode.UNAVAILABLE,
        receiver + " could not be called: " + reason,
        "Check that it is running, and that the platform can reach it.",
        thrown);
  }
}
