package dev.culvert.server.agents;

import com.google.protobuf.ByteString;
import dev.culvert.proto.v1.PackagePart;
import io.grpc.Status;
import io.grpc.stub.ServerCallStreamObserver;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;

/** Sends the site package to a relay, reading each part only when the relay can take it. */
final class PackageTransfer {
  private static final int PART_BYTES = 128 * 1024;

  private final FileChannel file;
  private final ServerCallStreamObserver<PackagePart> relay;

  private PackageTransfer(FileChannel file, ServerCallStreamObserver<PackagePart> relay) {
    this.file = file;
    this.relay = relay;
  }

  static void start(SitePackage sitePackage, ServerCallStreamObserver<PackagePart> relay) {
    try {
      PackageTransfer transfer = new PackageTransfer(FileChannel.open(sitePackage.file()), relay);
      relay.setOnCancelHandler(transfer::closeFile);
      relay.setOnReadyHandler(transfer::sendWhileReady);
    } catch (IOException e) {
      relay.onError(Status.NOT_FOUND.withCause(e).asRuntimeException());
    }
  }

  private void sendWhileReady() {
    try {
      while (file.isOpen() && relay.isReady()) {
        ByteBuffer part = ByteBuffer.allocate(PART_BYTES);
        if (file.read(part) < 0) {
          closeFile();
          relay.onCompleted();
        } else {
          relay.onNext(
              PackagePart.newBuilder()
                  .setTotalBytes(file.size())
                  .setContent(ByteString.copyFrom(part.flip()))
                  .build());
        }
      }
    } catch (IOException e) {
      closeFile();
      relay.onError(Status.DATA_LOSS.withCause(e).asRuntimeException());
    }
  }

  private void closeFile() {
    try {
      file.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
