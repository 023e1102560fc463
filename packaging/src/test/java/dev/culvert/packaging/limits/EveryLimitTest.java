package dev.culvert.packaging.limits;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.culvert.store.limits.Limit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class EveryLimitTest {
  @Test
  void hasATestThatAlwaysRuns() {
    Stream<Limit> tried =
        new ClassFileImporter()
            .importPath("target/test-classes/dev/culvert/packaging").stream()
                .flatMap(type -> type.getMethods().stream())
                .filter(method -> method.isAnnotatedWith(Tries.class))
                .filter(method -> method.isAnnotatedWith(Test.class))
                .filter(method -> !method.isAnnotatedWith(Tag.class))
                .flatMap(method -> Stream.of(method.getAnnotationOfType(Tries.class).value()));

    assertThat(tried).contains(Limit.values());
  }
}
