package dev.culvert.packaging.shipping;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;

/** What makes a command start quickly: few jars, and an archive of classes that fits. */
class LauncherTest {
  private static final Path BUILT = Installed.CULVERT.getParent().getParent();
  private static final String FROM_ARCHIVE = "ObjectsCommand source: shared objects file";

  private final Path folder = Scratch.folder("launcher");

  @Test
  void theArchiveIsMadeAgainWhenTheProgramMovesOrJavaChanges() throws IOException {
    Path first = copy("first");
    Path java = java("exec '" + System.getProperty("java.home") + "/bin/java' \"$@\"");
    assertThat(loaded(first)).contains(FROM_ARCHIVE);
    assertThat(loaded(first)).contains(FROM_ARCHIVE);
    assertThat(first.resolve("cache").toFile().list()).hasSize(1);

    Path second = Files.move(first, folder.resolve("second"));
    assertThat(loaded(second)).contains(FROM_ARCHIVE);
    Program.of("touch", "-d", "2001-01-01", java).run().succeeded();
    assertThat(loaded(second)).contains(FROM_ARCHIVE);
    assertThat(second.resolve("cache").toFile().list()).hasSize(3);

    // As for a user who may not write to the installation.
    Program.of("rm", "-r", second.resolve("cache")).run().succeeded();
    assertThat(loaded(second)).contains(FROM_ARCHIVE);
    assertThat(folder.resolve(".cache/culvert").toFile().list()).hasSize(1);
  }

  @Test
  void aJavaThatMakesNoArchiveIsAskedOnceAndStillRuns() throws IOException {
    Path home = copy("home");
    java(
        "[ \"$1\" != -Xshare:dump ] || { echo asked >>~/asked; exit 1; }; exec '%s/bin/java' \"$@\""
            .formatted(System.getProperty("java.home")));
    assertThat(loaded(home)).contains("ObjectsCommand source: file:");
    assertThat(loaded(home)).contains("ObjectsCommand source: file:");
    assertThat(folder.resolve("asked")).hasContent("asked");
  }

  @Test
  void aUsersCacheIsClosedToOthersAndNoArchiveOfTheirsIsRun() throws IOException {
    Path home = copy("home");
    Files.delete(home.resolve("cache"));
    java("[ \"$1\" != -Xshare:dump ] || { echo classes >\"${3#*=}\"; exit; }; echo \"$@\"");
    Program careless =
        withHome(
            Program.of("sh", "-c", "umask 0; exec \"$0\" objects", home.resolve("bin/culvert")));
    assertThat(careless.run().succeeded()).contains("SharedArchiveFile");
    Path cache = folder.resolve(".cache/culvert");
    for (Path made : List.of(cache.getParent(), cache)) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(made)))
          .isEqualTo("rwx------");
    }

    Path archive = cache.toFile().listFiles()[0].toPath();
    Program handOver =
        Scratch.isRoot()
            ? Program.of("chown", "nobody", archive)
            : Program.of("ln", "-sf", "/bin/sh", archive);
    handOver.run().succeeded();
    assertThat(careless.run().succeeded()).doesNotContain("SharedArchiveFile");
  }

  @Test
  void aLineThatOnlyLooksLikeAClientsIsWrongUsage() {
    for (String word : List.of("objects get", "is:objects")) {
      Outcome outcome = Installed.culvert(word, "objects", "list", "Part").run();
      assertThat(outcome.err()).contains("Unmatched argument", word);
      assertThat(outcome.exit()).isEqualTo(2);
    }
  }

  @Test
  void aCommandThatGetsFewJarsNeedsNoOthers() throws IOException {
    Path home = copy("home");
    java("echo \"$@\"");
    Set<String> reached = new TreeSet<>(Set.of("dev.culvert.cli.FailureReport"));
    for (CommandLine command : Reference.tree(Reference.programs().get(0)).skip(1).toList()) {
      Object[] words = command.getCommandSpec().qualifiedName().substring(8).split(" ");
      if (!launch(home, "", "--ontology", "serve", words).succeeded().contains("/lib/*")) {
        Object code = command.getCommandSpec().userObject();
        reached.add((code instanceof Method m ? m.getDeclaringClass() : code.getClass()).getName());
      }
    }
    assertThat(reached).anyMatch(name -> name.endsWith(".ObjectsCommand"));
    assertThat(reached).noneMatch(name -> name.matches(".*\\.(Serve|Pipe)Command"));

    List<URL> jars = new ArrayList<>();
    for (var jar : home.resolve("lib/client").toFile().listFiles()) {
      jars.add(jar.toURI().toURL());
    }
    try (var few =
        new URLClassLoader(jars.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
      assertThat(called(reached))
          .as("called by a command that ClientCommands takes for a client")
          .allMatch(name -> few.getResource(name.replace('.', '/') + ".class") != null);
    }
  }

  /** The classes whose code the given ones run. Only the platform's own are followed further. */
  private static Set<String> called(Set<String> start) {
    JavaClasses own =
        new ClassFileImporter().importPackages("dev.culvert.cli", "dev.culvert.store");
    Set<String> all = new TreeSet<>(start);
    Deque<String> pending = new ArrayDeque<>(start);
    while (!pending.isEmpty()) {
      String name = pending.remove();
      if (own.contain(name)) {
        own.get(name).getAccessesFromSelf().stream()
            .map(access -> access.getTargetOwner().getBaseComponentType())
            .filter(type -> !type.isPrimitive())
            .map(JavaClass::getName)
            // Failures calls these only for the publisher, which has all jars.
            .filter(type -> !name.endsWith(".Failures") || !type.matches(".*[.]proto[.].*"))
            .filter(all::add)
            .forEach(pending::add);
      }
    }
    return all;
  }

  private Path copy(String name) throws IOException {
    Path home = Files.createDirectories(folder.resolve(name).resolve("cache")).getParent();
    Files.createDirectories(home.resolve("lib"));
    Program.of("cp", "-R", BUILT.resolve("bin"), home).run().succeeded();
    Program.of("cp", "-R", BUILT.resolve("lib/client"), home.resolve("lib")).run().succeeded();
    return home;
  }

  private Path java(String script) throws IOException {
    Path java = Files.createDirectories(folder.resolve("jdk/bin")).resolve("java");
    assertThat(Files.writeString(java, "#!/bin/sh\n" + script).toFile().setExecutable(true))
        .isTrue();
    return java;
  }

  /** The JVM's account of where it found each class, for a command that finds no server. */
  private String loaded(Path home) {
    Outcome outcome = launch(home, "-Xlog:class+load", "objects", "get", "Part", "7");
    assertThat(outcome.err()).contains("cannot reach");
    return outcome
        .out()
        .lines()
        .filter(line -> line.contains("ObjectsCommand "))
        .collect(joining());
  }

  private Program withHome(Program launcher) {
    return launcher
        .env(Map.of("HOME", folder.toString(), "XDG_CACHE_HOME", ""))
        .env("JAVA_HOME", folder.resolve("jdk").toString());
  }

  private Outcome launch(Path home, String javaOptions, Object... words) {
    return withHome(Program.of(home.resolve("bin/culvert"), words))
        .env("JAVA_OPTS", javaOptions)
        .env(Map.of("CULVERT_URL", "http://127.0.0.1:" + Scratch.freePort(), "CULVERT_TOKEN", "t"))
        .run();
  }
}
