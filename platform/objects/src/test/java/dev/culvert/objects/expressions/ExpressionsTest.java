package dev.culvert.objects.expressions;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.objects.values.PropertyType;
import dev.culvert.objects.values.ValueTokens;
import dev.culvert.store.errors.CulvertException;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpressionsTest {
  private static final Map<String, PropertyType> TYPES = new HashMap<>();
  private static final Map<String, Object> VALUES = new HashMap<>();
  private static final Expressions CEL;

  static {
    for (String property :
        new String[] {
          "qty integer 3",
          "price decimal 0.10",
          "big decimal 12345678901234567890.12",
          "weight float 0.1",
          "type string Bolt",
          "due date 2026-03-01",
          "never date infinity",
          "at timestamp 2026-03-01T08:15:00",
          "blob binary AAE=",
          "none long",
          "noPrice decimal"
        }) {
      String[] parts = property.split(" ");
      PropertyType type = PropertyType.parse(parts[1]);
      TYPES.put(parts[0], type);
      VALUES.put(parts[0], parts.length > 2 ? type.convert(parts[2]) : null);
    }
    TYPES.put("essay", PropertyType.parse("string"));
    VALUES.put("essay", "x".repeat(17 << 20));
    CEL = new Expressions(TYPES);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '`',
      textBlock =
          """
          price * qty                       ; decimal   ; "0.30"
          price + 0.2 == 0.3                ; boolean   ; true
          big + 1                           ; decimal   ; "12345678901234567891.12"
          -price                            ; decimal   ; "-0.10"
          decimal(2) / qty                  ; decimal   ; "0.666666666666666667"
          decimal('5e-18') / 2              ; decimal   ; "0.000000000000000002"
          round(decimal('0.125'), 2)        ; decimal(5,2) ; "0.12"
          price * 20                        ; long      ; 2
          7 / 2                             ; long      ; 3
          price / qty                       ; double    ; 0.03333333333333333
          weight * 2.0                      ; double    ; 0.2
          price < 1 && 0 != price           ; boolean   ; true
          qty < 3.5 && qty == 3.0           ; boolean   ; true
          price in [decimal('0.1')]         ; boolean   ; true
          type in ['Nut', 'Bolt']           ; boolean   ; true
          type.upperAscii() + string(price) ; string    ; "BOLT0.10"
          type == 'Bolt' && blob == blob    ; boolean   ; true
          size(blob)                        ; integer   ; 2
          blob + blob                       ; binary    ; "AAEAAQ=="
          due + duration('48h')             ; date      ; "2026-03-03"
          at + duration('1s')               ; timestamp ; "2026-03-01T08:15:01"
          (at - due).getHours()             ; long      ; 8
          due < never && due != at          ; boolean   ; true
          qty > 0 ? never : due             ; date      ; "infinity"
          qty - none                        ; long      ;
          none == 1                         ; boolean   ;
          noPrice * price > 0               ; boolean   ;
          none > 0 ? 1 : 2                  ; long      ;
          1 in [none]                       ; boolean   ;
          qty > 0 ? qty : none              ; long      ; 3
          none > 0 || qty > 0               ; boolean   ; true
          has(none) ? none : 0              ; long      ; 0
          has(qty)                          ; boolean   ; true
          """)
  void computes(String text, String type, String token) throws Expression.Failure {
    Object value = compile(text, type).evaluate(VALUES::get);
    assertThat(value == null ? null : ValueTokens.of(value)).isEqualTo(token);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          1 / (qty - 3)             ; long         ; division by zero
          price / 0                 ; decimal      ; division by zero
          9223372036854775807 + qty ; long         ; overflow
          price / qty               ; decimal(9,2) ; does not fit decimal(9,2)
          qty * 1000000000          ; integer      ; does not fit integer
          essay                     ; string       ; the result is longer than
          size(essay + essay + essay + essay) ; long ; too long for this expression
          decimal(type)             ; decimal      ; not a finite number
          """)
  void failsForOneObject(String text, String type, String message) {
    Expression expression = compile(text, type);
    assertThatThrownBy(() -> expression.evaluate(VALUES::get))
        .isInstanceOf(Expression.Failure.class)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          qty +             ; long    ; where, column 6
          type == 1         ; boolean ; no matching overload
          type == null      ; boolean ; no matching overload
          weight            ; decimal ; gives double, but decimal is needed
          has(qyt)          ; boolean ; no property or function "qyt"
          has(1)            ; boolean ; takes the name of a property
          [1].all(x, x > 0) ; boolean ; no property or function
          """)
  void refuses(String text, String type, String message) {
    assertThatThrownBy(() -> compile(text, type))
        .isInstanceOf(CulvertException.class)
        .hasMessageContaining(message);
  }

  private static Expression compile(String text, String type) {
    return CEL.compile("where", text, PropertyType.parse(type));
  }
}
