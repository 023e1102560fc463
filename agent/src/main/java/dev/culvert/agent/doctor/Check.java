package dev.culvert.agent.doctor;

import dev.culvert.proto.wire.WireException;

/** One finding of the doctor. The hint is the remedy, and is empty when all is well. */
public record Check(String name, boolean ok, String detail, String hint) {
  static Check passed(String name, String detail) {
    return new Check(name, true, detail, "");
  }

  static Check failed(String name, WireException failure) {
    return new Check(name, false, failure.failure().getMessage(), failure.failure().getHint());
  }
}
