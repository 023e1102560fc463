package dev.culvert.proto.publishing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.culvert.proto.v1.PublishBatch;
import dev.culvert.proto.v1.PublishRequest;
import dev.culvert.proto.v1.PublishedChange;
import dev.culvert.proto.wire.WireException;
import java.util.List;
import org.junit.jupiter.api.Test;

class BatchesTest {
  private static PublishBatch batchOf(int bytes) {
    ByteString row = ByteString.copyFrom(new byte[bytes]);
    return PublishBatch.newBuilder().addChanges(PublishedChange.newBuilder().setRow(row)).build();
  }

  @Test
  void aBatchComesBackTheSameAndALargeOneTravelsSmall() {
    for (int bytes : List.of(10, 1 << 20)) {
      PublishRequest request = Batches.pack(batchOf(bytes)).build();
      assertThat(request.getSerializedSize()).isLessThan(1000);
      assertThat(Batches.unpack(request)).contains(batchOf(bytes));
    }
  }

  @Test
  void oneThatIsDamagedOrWouldExpandTooFarIsRefused() {
    ByteString whole = Batches.pack(batchOf(1 << 20)).getZstdBatch();
    for (ByteString frame :
        List.of(
            Batches.pack(batchOf(7 << 20)).getZstdBatch(),
            whole.substring(0, whole.size() - 2),
            ByteString.copyFromUtf8("junk"),
            ByteString.EMPTY)) {
      PublishRequest request = PublishRequest.newBuilder().setZstdBatch(frame).build();
      assertThatThrownBy(() -> Batches.unpack(request)).isInstanceOf(WireException.class);
    }
  }
}
