package dev.culvert.relay.publishing;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;

/** Asks a sender for its next message once the receiver is ready for it. */
final class FlowControl {
  private final BooleanSupplier receiverReady;
  private final Runnable askSender;
  private final AtomicBoolean wanted = new AtomicBoolean();

  FlowControl(BooleanSupplier receiverReady, Runnable askSender) {
    this.receiverReady = receiverReady;
    this.askSender = askSender;
  }

  /** The last message has been passed on. */
  void want() {
    wanted.set(true);
    retry();
  }

  /** The receiver may have become ready. */
  void retry() {
    if (receiverReady.getAsBoolean() && wanted.compareAndSet(true, false)) {
      askSender.run();
    }
  }
}
