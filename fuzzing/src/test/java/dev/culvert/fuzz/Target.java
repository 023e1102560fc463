package dev.culvert.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** A parser, with what must hold of it whatever the input. {@link Fuzzer} lists them all. */
public interface Target {
  /** Throws if something does not hold. */
  void check(byte[] input) throws Exception;

  /** A few inputs to start from, which between them use all of the syntax. */
  List<byte[]> seeds() throws Exception;

  static List<byte[]> texts(String... texts) {
    return Stream.of(texts).map(text -> text.getBytes(UTF_8)).toList();
  }

  /** The result, or nothing after a refusal with one of these codes. All else is thrown. */
  static <T> Optional<T> unlessRefused(Supplier<T> parse, ErrorCode... codes) {
    try {
      return Optional.of(parse.get());
    } catch (CulvertException e) {
      if (!List.of(codes).contains(e.code())) {
        throw e;
      }
      return Optional.empty();
    }
  }
}
