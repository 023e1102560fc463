package dev.culvert.packaging.harness;

import dev.culvert.testing.Daemon;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.nio.file.Path;

/** A site's box with an enrolled, running agent. */
public final class Box implements AutoCloseable {
  private final Path folder = Scratch.folder("box");
  private Daemon daemon;

  /** Enrols with the token and further flags of {@code enroll}, such as {@code --allow}. */
  public Box(String token, Object... enrollFlags) {
    agent("enroll", enrollFlags).input(token + "\n").run().succeeded();
    restart();
  }

  /** Registers an agent, starts its box, and waits until it is online. */
  public static Box online(Client developer, String name, Object... enrollFlags) {
    String token =
        developer
            .json("connectivity agent register --display-name Box --api-name", name)
            .path("token")
            .asText();
    Box box = new Box(token, enrollFlags);
    box.daemon.awaitReady(
        () ->
            developer
                .json("connectivity agent show", name)
                .path("status")
                .asText()
                .equals("ONLINE"));
    return box;
  }

  public Program agent(Object... words) {
    return Installed.agent(words, "--home", home());
  }

  public void restart() {
    daemon = agent("run").env("JAVA_OPTS", "-Xmx64m").start(folder.resolve("log"));
  }

  public Path home() {
    return folder.resolve("home");
  }

  public Daemon daemon() {
    return daemon;
  }

  @Override
  public void close() {
    daemon.close();
  }
}
