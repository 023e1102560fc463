package dev.culvert.objects.expressions;

import com.google.errorprone.annotations.Immutable;
import dev.cel.bundle.CelBuilder;
import dev.cel.common.CelFunctionDecl;
import dev.cel.common.CelOverloadDecl;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.common.values.CelByteString;
import dev.cel.runtime.CelFunctionBinding;
import dev.cel.runtime.CelFunctionOverload;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What Culvert adds to CEL: decimals, which mix with the other numbers. Equality is declared type
 * by type, since CEL's own cannot be given an overload for a decimal and an int.
 */
final class DecimalFunctions {
  @Immutable
  private interface Arithmetic {
    Decimal apply(Decimal left, Decimal right);
  }

  @Immutable
  private interface Comparison {
    boolean test(int order);
  }

  private record Operand(CelType type, Class<?> java) {}

  private static final Operand DECIMAL = new Operand(Decimal.TYPE, Decimal.class);
  private static final Operand INT = new Operand(SimpleType.INT, Long.class);
  private static final Operand DOUBLE = new Operand(SimpleType.DOUBLE, Double.class);
  private static final Operand STRING = new Operand(SimpleType.STRING, String.class);

  private static final List<List<Operand>> WITH_A_DECIMAL =
      List.of(
          List.of(DECIMAL, DECIMAL),
          List.of(DECIMAL, INT),
          List.of(INT, DECIMAL),
          List.of(DECIMAL, DOUBLE),
          List.of(DOUBLE, DECIMAL));

  private static final List<Operand> EQUAL_AS_IN_JAVA =
      List.of(
          INT,
          STRING,
          new Operand(SimpleType.BOOL, Boolean.class),
          new Operand(SimpleType.BYTES, CelByteString.class),
          new Operand(SimpleType.TIMESTAMP, Instant.class),
          new Operand(SimpleType.DURATION, Duration.class));

  private final CelBuilder cel;

  DecimalFunctions(CelBuilder cel) {
    this.cel = cel;
  }

  void addAll() {
    arithmetic("_+_", Decimal::plus);
    arithmetic("_-_", Decimal::minus);
    arithmetic("_*_", Decimal::times);
    arithmetic("_/_", Decimal::over);
    arithmetic("_%_", Decimal::remainder);
    comparison("_<_", order -> order < 0);
    comparison("_<=_", order -> order <= 0);
    comparison("_>_", order -> order > 0);
    comparison("_>=_", order -> order >= 0);
    equality("_==_", true);
    equality("_!=_", false);
    add("-_", Decimal.TYPE, List.of(DECIMAL), args -> Decimal.of(0L).minus((Decimal) args[0]));
    add(
        "round",
        Decimal.TYPE,
        List.of(DECIMAL, INT),
        args -> ((Decimal) args[0]).round((Long) args[1]));
    for (Operand from : List.of(DECIMAL, INT, DOUBLE, STRING)) {
      add("decimal", Decimal.TYPE, List.of(from), args -> Decimal.of(args[0]));
    }
    List<Operand> one = List.of(DECIMAL);
    add(
        "int",
        INT.type(),
        one,
        args -> ((Decimal) args[0]).number().toBigInteger().longValueExact());
    add("double", DOUBLE.type(), one, args -> ((Decimal) args[0]).number().doubleValue());
    add("string", STRING.type(), one, args -> ((Decimal) args[0]).number().toPlainString());
  }

  private void arithmetic(String name, Arithmetic operator) {
    for (List<Operand> pair : WITH_A_DECIMAL) {
      add(
          name,
          Decimal.TYPE,
          pair,
          args -> operator.apply(Decimal.of(args[0]), Decimal.of(args[1])));
    }
  }

  private void comparison(String name, Comparison holds) {
    for (List<Operand> pair : WITH_A_DECIMAL) {
      add(
          name,
          SimpleType.BOOL,
          pair,
          args -> holds.test(Decimal.of(args[0]).compare(Decimal.of(args[1]))));
    }
  }

  private void equality(String name, boolean equal) {
    comparison(name, order -> (order == 0) == equal);
    for (Operand each : EQUAL_AS_IN_JAVA) {
      add(name, SimpleType.BOOL, List.of(each, each), args -> args[0].equals(args[1]) == equal);
    }
    for (List<Operand> pair :
        List.of(List.of(DOUBLE, DOUBLE), List.of(DOUBLE, INT), List.of(INT, DOUBLE))) {
      add(
          name,
          SimpleType.BOOL,
          pair,
          args -> (((Number) args[0]).doubleValue() == ((Number) args[1]).doubleValue()) == equal);
    }
  }

  private void add(String name, CelType result, List<Operand> operands, CelFunctionOverload body) {
    List<CelType> types = operands.stream().map(Operand::type).toList();
    String id = name + types.stream().map(CelType::name).collect(Collectors.joining(",", "(", ")"));
    cel.addFunctionDeclarations(
        CelFunctionDecl.newFunctionDeclaration(
            name, CelOverloadDecl.newGlobalOverload(id, result, types)));
    cel.addFunctionBindings(
        CelFunctionBinding.from(id, operands.stream().<Class<?>>map(Operand::java).toList(), body));
  }
}
