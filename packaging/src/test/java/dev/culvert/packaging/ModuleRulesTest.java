package dev.culvert.packaging;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import dev.culvert.packaging.harness.Installed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Which module may use which. */
class ModuleRulesTest {
  private static final List<String> SHARED = List.of("proto", "store", "datasets", "objects");
  private static final Map<String, List<String>> MAY_USE =
      Map.of(
          "proto", List.of(),
          "agent", List.of("proto"),
          "relay", List.of("proto"),
          "store", List.of(),
          "datasets", List.of("store"),
          "objects", List.of("store"),
          "worker", SHARED,
          "server", SHARED,
          "testing", List.of(),
          "cli",
              List.of(
                  "proto", "agent", "relay", "store", "datasets", "objects", "worker", "server"));
  private static final JavaClasses CLASSES =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("/proto/v1/"))
          .withImportOption(location -> !location.contains("-tests.jar"))
          .importPackages("dev.culvert");

  @Test
  void eachModuleUsesOnlyThoseThatItMay() {
    MAY_USE.forEach(
        (module, allowed) -> {
          String[] others =
              MAY_USE.keySet().stream()
                  .filter(other -> !other.equals(module) && !allowed.contains(other))
                  .map(ModuleRulesTest::packages)
                  .toArray(String[]::new);
          noClasses()
              .that()
              .resideInAPackage(packages(module))
              .should()
              .dependOnClassesThat()
              .resideInAnyPackage(others)
              .check(CLASSES);
        });
  }

  @Test
  void onlyTheWorkerTouchesASourcesDriver() {
    noClasses()
        .that()
        .resideOutsideOfPackages(packages("worker"), packages("testing"))
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.mysql..", "com.microsoft.sqlserver..")
        .check(CLASSES);
  }

  @Test
  void theAgentCarriesNoDriverAndNoPlatformCode() throws IOException {
    try (Stream<Path> files = Files.walk(Installed.AGENT.getParent().getParent())) {
      assertThat(files.map(file -> file.getFileName().toString()))
          .filteredOn(name -> name.endsWith(".jar"))
          .anyMatch(name -> name.contains("agent"))
          .noneMatch(name -> name.matches(".*(postgres|mysql|mssql|jdbc|duckdb|iceberg).*"))
          .noneMatch(name -> name.matches("culvert-(?!agent|proto).*"));
    }
  }

  private static String packages(String module) {
    return "dev.culvert." + module + "..";
  }
}
