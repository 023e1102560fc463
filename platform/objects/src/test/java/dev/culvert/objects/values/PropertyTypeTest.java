package dev.culvert.objects.values;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.store.types.ValueText;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PropertyTypeTest {
  @Test
  void aDecimalWithNoPrecisionKeepsEachValuesScale() {
    assertThat(token("decimal", "12.50")).isEqualTo("\"12.50\"");
    assertThat(token("decimal", "1e3")).isEqualTo("\"1000\"");
    assertThat(token("decimal", 0.1)).isEqualTo("\"0.1\"");
    assertThat(token("decimal", "1e999999999")).isNull();
    assertThat(token("decimal", "NaN")).isNull();
  }

  @Property(seed = "1", tries = 300)
  void aNumbersTextGivesItBack(@ForAll long bits) {
    double wide = Double.longBitsToDouble(bits);
    float narrow = Float.intBitsToFloat((int) bits);
    assertThat(token("double", ValueText.of(wide))).isEqualTo(ValueTokens.of(wide));
    assertThat(token("float", ValueText.of(narrow))).isEqualTo(ValueTokens.of(narrow));
    assertThat(ObjectId.of(Long.toString(bits))).isEqualTo(ObjectId.of(bits));
  }

  @Property(seed = "1", tries = 200)
  void anyTextsSurviveBeingJoined(@ForAll List<String> texts) {
    String joined = ValueTokens.join(texts.stream().map(ValueTokens::of).toArray(String[]::new));
    assertThat(joined).doesNotContain("\0", "\n");
    assertThat(List.of(ValueTokens.split(joined, texts.size())))
        .map(ValueTokens::text)
        .isEqualTo(texts);
  }

  private static String token(String type, Object value) {
    return PropertyType.parse(type).token(value);
  }
}
