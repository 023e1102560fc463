package dev.culvert.agent.publisher;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.protobuf.ByteString;
import dev.culvert.proto.v1.PublishBatch;
import dev.culvert.proto.v1.PublishHello;
import dev.culvert.proto.v1.PublishRequest;
import dev.culvert.proto.v1.PublishedChange;
import dev.culvert.proto.v1.WireFailure;
import dev.culvert.proto.wire.WireException;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The platform keeps its rules by itself, for a client that does not. */
class PlatformLimitsTest {
  private final TestStream stream =
      new TestStream(Map.of("publish-rows", 3L, "publish-bytes", 60L, "publishes-per-minute", 1L));
  private final UplinkCall session = connect();

  PlatformLimitsTest() throws IOException {}

  @AfterEach
  void close() {
    session.close();
    stream.close();
  }

  private UplinkCall connect() {
    return new UplinkCall(stream.platform(() -> false), new Signal());
  }

  private PublishRequest.Builder hello(int protocol) {
    return PublishRequest.newBuilder()
        .setHello(
            PublishHello.newBuilder()
                .setProtocol(protocol)
                .setSecret(stream.key.invitation().secret())
                .setStreamRid(stream.key.streamRid()));
  }

  private static PublishRequest.Builder batch(String... rows) {
    PublishBatch.Builder batch = PublishBatch.newBuilder();
    for (String row : rows) {
      batch.addChanges(PublishedChange.newBuilder().setRow(ByteString.copyFromUtf8(row)));
    }
    return PublishRequest.newBuilder().setBatch(batch);
  }

  private WireFailure refusal(PublishRequest.Builder request) {
    return WireException.from(catchThrowable(() -> session.ask(request))).orElseThrow().failure();
  }

  @Test
  void nothingComesBeforeAHello() {
    assertThat(refusal(batch("{\"id\":1}")).getCode()).isEqualTo("INVALID_ARGUMENT");
  }

  @Test
  void anotherProtocolIsRefused() {
    assertThat(refusal(hello(2)).getMessage()).contains("protocol 2");
  }

  @Test
  void tooManyRowsAreRefused() {
    session.ask(hello(1));
    assertThat(refusal(batch("{}", "{}", "{}", "{}")).getMessage()).contains("publish-rows");
  }

  @Test
  void tooManyBytesAreRefused() {
    session.ask(hello(1));
    assertThat(refusal(batch(" ".repeat(60), "{}")).getMessage()).contains("publish-bytes");
  }

  @Test
  void whatIsNoRowIsCountedAndTooManyPublishesMustWait() {
    session.ask(hello(1));
    session.ask(batch("junk", "{\"v\":1}", "{\"v\":1, \"id\":1}"));
    assertThat(refusal(batch("{\"id\":2}")))
        .returns("LIMIT_EXCEEDED", WireFailure::getCode)
        .returns(true, WireFailure::getRetryable);
    assertThat(stream.rows()).containsExactly("1=1");
    assertThat(stream.report().rejected()).isEqualTo(2);
  }

  @Test
  void aBatchThatLingersFromAnEarlierConnectionCannotCommit() {
    session.ask(hello(1));
    try (UplinkCall again = connect()) {
      again.ask(hello(1));
      assertThat(refusal(batch("{\"id\":1}")).getRetryable()).isTrue();
    }
    assertThat(stream.rows()).isEmpty();
  }
}
