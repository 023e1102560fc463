package dev.culvert.packaging.automations;

import static dev.culvert.packaging.automations.Store.DATABASE;
import static dev.culvert.packaging.automations.Store.rule;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.culvert.packaging.limits.Tries;
import dev.culvert.server.automations.AutomationRunner;
import dev.culvert.server.automations.definition.Effect;
import dev.culvert.server.automations.runs.Run;
import dev.culvert.store.connectivity.EgressDefinition;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.limits.Limit;
import dev.culvert.store.limits.Limits;
import jakarta.mail.internet.MimeMessage;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class EffectsTest {
  private static final String COUNT = "{type: action, set: {count: 'has(count) ? count + 1 : 1'}}";

  private final Receiver receiver = new Receiver();
  private final Receiver other = new Receiver();

  @AfterEach
  void stop() {
    receiver.close();
    other.close();
  }

  @Test
  @Tries(Limit.AUTOMATION_ATTEMPTS)
  void aFailingCallBacksOffUnderOneIdSendsANoticeAndIsReplayed() throws Exception {
    Store store = new Store();
    receiver.reply = Receiver.status(503);
    store.put(
        rule(
                "low",
                "qty < 5",
                "added",
                COUNT,
                store.function("hooks", receiver),
                store.email("Low"))
            + "onFailure: [%s, %s]"
                .formatted(store.email("Failed"), store.function("pager", other)));
    store.publish("a=1");
    List<Long> pauses = new ArrayList<>();
    store.work();
    for (Run run = only(store); run.status() == Run.Status.PENDING; run = only(store)) {
      pauses.add(
          Math.round(
              Duration.between(run.effects().get(1).time(), run.nextAttemptAt()).toMillis() / 1e3));
      store.pass(Duration.between(store.clock.instant(), run.nextAttemptAt()).plusMillis(1));
      store.work();
    }
    assertThat(pauses).containsExactly(1L, 2L, 4L, 8L, 16L, 32L, 64L);
    Run failed = only(store);
    assertThat(failed.attempts()).isEqualTo(8);
    assertThat(failed.error().message()).endsWith("answered 503");
    assertThat(failed.onFailure().status()).isEqualTo(Run.Status.SUCCEEDED);
    assertThat(other.calls)
        .singleElement()
        .extracting(call -> call.json().at("/failed/run").asText())
        .isEqualTo(failed.rid());
    assertThat(store.mails()).map(MimeMessage::getSubject).containsExactly("Failed");

    receiver.reply = Receiver.status(200);
    store.history.replay(store.scope, failed.rid());
    store.work();
    assertThat(only(store).status()).isEqualTo(Run.Status.SUCCEEDED);
    assertThat(receiver.calls)
        .hasSize(9)
        .map(Receiver.Request::id)
        .containsOnly(failed.effects().get(1).id());
    assertThat(store.value("a", "count")).isEqualTo(1L);
    assertThat(store.mails()).map(MimeMessage::getSubject).containsExactly("Failed", "Low");
    assertThatThrownBy(() -> store.history.replay(store.scope, failed.rid()))
        .hasMessageContaining("is SUCCEEDED");
  }

  @Test
  void manyFailuresSendOneMailAndAreKeptLongerThanSuccesses() throws Exception {
    Store store = new Store();
    store.put(
        rule("low", "qty < 5", "added", store.function("hooks", receiver))
            + "onFailure: ["
            + store.email("Failed")
            + "]");
    store.publish("fine=1");
    store.work();
    receiver.reply = Receiver.status(410);
    store.publish("a=1");
    store.publish("b=1");
    store.work();
    assertThat(store.mails()).hasSize(1);
    store.pass(Duration.ofDays(8));
    store.history.expire();
    assertThat(store.runs("low"))
        .map(Run::status)
        .containsExactly(Run.Status.FAILED, Run.Status.FAILED);
    store.put(rule("low", "qty < 5", "added", store.function("moved", other)));
    assertThat(store.history.replayAll(store.scope, "low").replayed()).isEqualTo(2);
    store.work();
    assertThat(other.moves()).containsExactly("added a", "added b");
  }

  @Test
  void aCallGoesOnlyWhereItsPolicySaysAtTheTime() throws Exception {
    Store store = new Store();
    String function = store.function("hooks", receiver);
    for (String url :
        List.of(
            other.url(),
            receiver.url().replace("http", "ftp"),
            receiver.url().replace("//", "//me:secret@"))) {
      assertThatThrownBy(
              () -> store.put(rule("low", "true", "added", function.replace(receiver.url(), url))))
          .isInstanceOfSatisfying(
              CulvertException.class,
              e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_DEFINITION))
          .hasMessageNotContaining("secret");
    }
    Effect.Function effect = new Effect.Function(receiver.url(), "hooks");
    assertThat(
            effect.obstacle(
                new EgressDefinition("hooks", null, "127.0.0.1", receiver.port(), List.of("box"))))
        .get()
        .asString()
        .contains("through an agent");
    store.put(rule("low", "true", "added", function));
    store.function("hooks", other);
    store.publish("a=1");
    store.work();
    assertThat(only(store).error().code()).isEqualTo(ErrorCode.TARGET_NOT_ALLOWED);
    assertThat(receiver.calls).isEmpty();
    assertThat(other.calls).isEmpty();
  }

  @Test
  void aCallFollowsNoRedirectAndTakesNoProxy() throws Exception {
    Store store = new Store(Limits.of(Map.of("automation-attempts", 1L)));
    receiver.reply =
        exchange -> {
          exchange.getResponseHeaders().add("Location", other.url());
          exchange.sendResponseHeaders(307, -1);
        };
    store.put(rule("low", "true", "added", store.function("hooks", receiver)));
    store.publish("a=1");
    ProxySelector usual = ProxySelector.getDefault();
    ProxySelector.setDefault(ProxySelector.of(new InetSocketAddress("127.0.0.1", other.port())));
    try {
      store.work();
    } finally {
      ProxySelector.setDefault(usual);
    }
    assertThat(only(store).error().message()).endsWith("answered 307");
    assertThat(other.calls).isEmpty();
  }

  @Test
  @Tries(Limit.FUNCTION_SECONDS)
  void aCallEndsThoughTheReplyNeverComesOrNeverEnds() throws Exception {
    Store impatient =
        new Store(Limits.of(Map.of("automation-attempts", 1L, "function-seconds", 1L)));
    receiver.reply = Receiver.never();
    impatient.put(rule("low", "true", "added", impatient.function("hooks", receiver)));
    impatient.publish("a=1");
    impatient.work();
    assertThat(only(impatient).error().code()).isEqualTo(ErrorCode.TIMEOUT);

    Store store = new Store(Limits.of(Map.of("function-seconds", 3_600L)));
    other.reply =
        exchange -> {
          exchange.sendResponseHeaders(200, 0);
          while (true) {
            exchange.getResponseBody().write(new byte[8192]);
          }
        };
    store.put(rule("low", "true", "added", store.function("hooks", other)));
    store.publish("a=1");
    store.work();
    assertThat(only(store).status()).isEqualTo(Run.Status.SUCCEEDED);
  }

  @Test
  void aSlowReceiverDelaysNoOtherAutomation() {
    Store store = new Store(Limits.of(Map.of("function-seconds", 3_600L)));
    receiver.reply = Receiver.never();
    for (int i = 0; i < 30; i++) {
      store.put(rule("slow-" + i, "true", "added", store.function("slow", receiver)));
    }
    store.put(rule("quick", "true", "added", store.function("quick", other)));
    try (AutomationRunner engine =
        new AutomationRunner(
            DATABASE,
            store.evaluator,
            store.schedules,
            store.performer,
            Limits.DEFAULTS,
            store.clock)) {
      engine.start();
      store.publish("a=1");
      await().atMost(Duration.ofMinutes(1)).until(() -> receiver.calls.size() == 30);
      store.publish("b=1");
      await().atMost(Duration.ofMinutes(1)).until(() -> other.calls.size() == 2);
      assertThat(receiver.calls).hasSize(30);
      store
          .views
          .list(store.scope)
          .forEach(each -> store.catalog.delete(store.scope.withForce(true), each.rid()));
      receiver.close();
    }
  }

  @Test
  void fiftyThousandObjectsMakeBatchesAndOneDigest() throws Exception {
    Store store = new Store();
    store.put(
        rule(
            "low",
            "qty < 5",
            "added",
            COUNT,
            store.function("hooks", receiver),
            store.email("库存不足")));
    store.publish(
        IntStream.range(0, 50_000).mapToObj(i -> "k" + i + "=1=two\nlines").toArray(String[]::new));
    store.work();
    store.pass(Duration.ofSeconds(3));
    store.work();
    assertThat(store.runs("low")).hasSize(50).map(Run::status).containsOnly(Run.Status.SUCCEEDED);
    assertThat(receiver.calls).hasSize(50).map(Receiver.Request::id).doesNotHaveDuplicates();
    assertThat(Set.copyOf(receiver.moves()).size()).isEqualTo(50_000);
    assertThat(store.value("k49999", "count")).isEqualTo(1L);
    assertThat(store.mails()).map(MimeMessage::getSubject).containsExactly("库存不足");
    assertThat(store.mails().get(0).getContent().toString())
        .contains("for 50000 objects", "k0 (added)", "note: two lines", "and 49950 more");
  }

  @Test
  void aBurstOfPublishesMakesOneDigestAndSingleChangesOneEach() throws Exception {
    Store store = new Store();
    store.put(rule("low", "qty < 5", "added", store.email("Low")));
    for (int publish = 0; publish < 5; publish++) {
      store.publish(
          IntStream.range(publish * 200, publish * 200 + 200)
              .mapToObj(i -> "k" + i + "=1")
              .toArray(String[]::new));
      store.pass(Duration.ofSeconds(1));
      store.work();
    }
    store.pass(Duration.ofSeconds(3));
    store.work();
    store.publish("a=1");
    store.publish("b=1");
    store.work();
    assertThat(store.runs("low")).hasSize(7).map(Run::status).containsOnly(Run.Status.SUCCEEDED);
    assertThat(store.mails())
        .map(
            mail ->
                mail.getContent()
                    .toString()
                    .lines()
                    .findFirst()
                    .orElseThrow()
                    .replaceFirst(".* for ", ""))
        .containsExactly("1000 objects.", "1 object.", "1 object.");
  }

  @Test
  void theDigestOfABurstListsItsFirstFiftyObjects() throws Exception {
    Store store = new Store();
    store.put(rule("low", "qty < 5", "added", store.email("Low")));
    for (int i = 0; i < 30; i++) {
      store.publish("a" + i + "=1", "b" + i + "=1");
    }
    store.work();
    store.pass(Duration.ofSeconds(3));
    store.work();
    assertThat(store.mails()).hasSize(1);
    assertThat(store.mails().get(0).getContent().toString())
        .contains("for 60 objects", "a0 (added)", "b1 (added)", "b24 (added)", "and 10 more")
        .doesNotContain("a25");
  }

  @Test
  void anActionWaitsForASyncAndPassesOverWhatVanished() throws Exception {
    Store store = new Store();
    store.put(rule("low", "qty < 5", "added", COUNT));
    store.publish("a=1", "gone=1");
    store.publish("gone");
    DATABASE.execute(
        handle ->
            handle.execute(
                "UPDATE object_type SET held_by = 'a sync' WHERE rid = ?", store.type.rid()));
    store.work();
    assertThat(only(store).attempts()).isZero();
    DATABASE.execute(
        handle ->
            handle.execute(
                "UPDATE object_type SET held_by = NULL WHERE rid = ?", store.type.rid()));
    store.work();
    assertThat(only(store).effects().get(0).detail()).isEqualTo("objects changed: 1");
  }

  @Test
  void anActionThatFailsForOneObjectChangesNone() throws Exception {
    Store store = new Store();
    store.put(rule("low", "qty < 5", "added", "{type: action, set: {count: 10 / qty}}"));
    store.publish("a=2", "zero=0");
    store.work();
    assertThat(only(store).error().message()).contains("zero", "division by zero");
    assertThat(store.value("a", "count")).isNull();
    store.publish("zero=1");
    store.history.replay(store.scope, only(store).rid());
    store.work();
    assertThat(List.of(store.value("a", "count"), store.value("zero", "count")))
        .containsExactly(5L, 10L);
  }

  private static Run only(Store store) {
    List<Run> runs = store.runs("low");
    assertThat(runs).hasSize(1);
    return runs.get(0);
  }
}
