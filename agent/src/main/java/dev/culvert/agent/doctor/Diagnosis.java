package dev.culvert.agent.doctor;

import dev.culvert.proto.wire.WireException;

/** One finding of the doctor. The hint is the remedy, and is empty when all is well. */
public record Diagnosis(String name, boolean ok, String detail, String hint) {
  static Diagnosis passed(String name, String detail) {
    return new Diagnosis(name, true, detail, "");
  }

  static Diagnosis failed(String name, WireException failure) {
    return new Diagnosis(name, false, failure.failure().getMessage(), failure.failure().getHint());
  }
}
