package dev.culvert.objects.expressions;

import static dev.culvert.store.errors.CulvertException.invalidDefinition;

import dev.cel.bundle.Cel;
import dev.cel.bundle.CelBuilder;
import dev.cel.bundle.CelFactory;
import dev.cel.checker.CelStandardDeclarations;
import dev.cel.checker.CelStandardDeclarations.StandardFunction;
import dev.cel.common.CelAbstractSyntaxTree;
import dev.cel.common.CelIssue;
import dev.cel.common.CelOptions;
import dev.cel.common.CelValidationException;
import dev.cel.common.ast.CelExpr;
import dev.cel.common.ast.CelReference;
import dev.cel.common.types.CelType;
import dev.cel.common.types.SimpleType;
import dev.cel.extensions.CelExtensions;
import dev.cel.extensions.CelStringExtensions;
import dev.cel.parser.CelMacro;
import dev.cel.parser.CelMacroExprFactory;
import dev.cel.runtime.CelEvaluationException;
import dev.cel.runtime.CelStandardFunctions;
import dev.culvert.objects.values.PropertyType;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.Spelling;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Compiles CEL over one type's properties. An expression has no loops, so what it costs is bounded
 * by its own size and the object's.
 */
public final class Expressions {
  /** {@code has(note)} becomes a variable with this before its name, which no user can write. */
  static final String HAS = "has:";

  private static final Pattern UNDECLARED = Pattern.compile("undeclared reference to '([^']*)'.*");

  private static final CelOptions OPTIONS =
      CelOptions.current()
          .enableHeterogeneousNumericComparisons(true)
          .enableHomogeneousLiterals(true)
          .evaluateCanonicalTypesToNativeValues(true)
          .maxExpressionCodePointSize(10_000)
          .maxParseRecursionDepth(100)
          .maxRegexProgramSize(1_000)
          .build();

  private final Set<String> names;
  private final Cel cel;

  public Expressions(Map<String, PropertyType> properties) {
    names = Set.copyOf(properties.keySet());
    CelBuilder builder =
        CelFactory.legacyCelBuilder()
            .setOptions(OPTIONS)
            .setStandardEnvironmentEnabled(false)
            .setStandardFunctions(CelStandardFunctions.newBuilder().build())
            // Without CEL's names for its types, a property can be called "type" or "list".
            .setStandardDeclarations(
                CelStandardDeclarations.newBuilder()
                    .excludeFunctions(
                        StandardFunction.EQUALS, StandardFunction.NOT_EQUALS, StandardFunction.DYN)
                    .filterIdentifiers(identifier -> false)
                    .build())
            .addMacros(
                CelMacro.newGlobalMacro(
                    "has", 1, (factory, target, arguments) -> has(factory, arguments.get(0))));
    CelStringExtensions strings =
        CelExtensions.strings(
            CelStringExtensions.Function.INDEX_OF,
            CelStringExtensions.Function.LOWER_ASCII,
            CelStringExtensions.Function.UPPER_ASCII,
            CelStringExtensions.Function.SUBSTRING,
            CelStringExtensions.Function.TRIM);
    builder.addCompilerLibraries(strings).addRuntimeLibraries(strings);
    new DecimalFunctions(builder).addAll();
    properties.forEach(
        (name, type) ->
            builder.addVar(name, CelValues.type(type.kind())).addVar(HAS + name, SimpleType.BOOL));
    cel = builder.build();
  }

  /**
   * Refuses, as INVALID_DEFINITION, text that is no expression of the given type.
   *
   * @param place where the text stands in its definition, such as {@code condition.where}
   */
  public Expression compile(String place, String text, PropertyType type) {
    try {
      CelAbstractSyntaxTree tree = cel.compile(text).getAst();
      CelType result = tree.getResultType();
      List<CelType> accepted = CelValues.accepted(type.kind());
      if (!accepted.contains(result)) {
        throw invalidDefinition(
            "%s: the expression gives %s, but %s is needed".formatted(place, result.name(), type),
            "Change one of the two, or convert it with %s(...)."
                .formatted(CelValues.type(type.kind()).name().replace("google.protobuf.T", "t")));
      }
      List<String> uses =
          tree.getReferenceMap().values().stream()
              .map(CelReference::name)
              .map(name -> name.replace(HAS, ""))
              .filter(names::contains)
              .toList();
      return new Expression(cel.createProgram(tree), type, uses);
    } catch (CelValidationException e) {
      throw refusal(place, e.getErrors().get(0));
    } catch (CelEvaluationException e) {
      throw invalidDefinition(place + ": " + e.getMessage(), "Correct the expression.");
    }
  }

  private static Optional<CelExpr> has(CelMacroExprFactory factory, CelExpr argument) {
    return Optional.of(
        argument.getKind() == CelExpr.ExprKind.Kind.IDENT
            ? factory.newIdentifier(HAS + argument.ident().name())
            : factory.reportError("has() takes the name of a property"));
  }

  private CulvertException refusal(String place, CelIssue issue) {
    String message = issue.getMessage().replace(HAS, "");
    String hint = "Correct the CEL expression at that place.";
    Matcher undeclared = UNDECLARED.matcher(message);
    if (undeclared.matches()) {
      message = "there is no property or function \"" + undeclared.group(1) + "\"";
      hint = Spelling.suggestion(undeclared.group(1), names) + hint;
    } else if (message.contains("no matching overload")) {
      message = message.replaceFirst("(?s) \\(candidates:.*", "");
      hint =
          message.contains("null")
              ? "Test for null with has(property)."
              : "Convert one side with decimal(...), double(...), int(...) or string(...).";
    }
    int column = issue.getSourceLocation().getColumn();
    return invalidDefinition(
        place + (column < 0 ? "" : ", column " + (column + 1)) + ": " + message, hint);
  }
}
