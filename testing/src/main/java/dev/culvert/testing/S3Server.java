package dev.culvert.testing;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * S3Proxy in a process of its own, which checks signatures and keeps each object as a file. Put a
 * {@link FaultProxy} in front of {@link #port} to break the link.
 */
public final class S3Server implements AutoCloseable {
  public static final String ACCESS_KEY = "culvert-test";
  public static final String SECRET_KEY = "secret-of-the-test-server";
  public static final String REGION = "us-east-1";

  private final Path objects;
  private final int port;
  private final Daemon daemon;

  private static final class Shared {
    static final S3Server SERVER = new S3Server(Scratch.freePort());
  }

  public S3Server(int port) {
    this.port = port;
    Path home = Scratch.folder("s3");
    objects = Scratch.kept(home.resolve("objects"));
    daemon =
        Program.of(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                List.of("-Xmx256m", "-XX:+UseSerialGC"),
                "-Ds3proxy.endpoint=http://127.0.0.1:" + port,
                "-Ds3proxy.authorization=aws-v4",
                "-Ds3proxy.identity=" + ACCESS_KEY,
                "-Ds3proxy.credential=" + SECRET_KEY,
                "-Djclouds.provider=filesystem-nio2",
                "-Djclouds.identity=unused",
                "-Djclouds.credential=unused",
                "-Djclouds.filesystem.basedir=" + objects,
                List.of("-jar", jar(), "--properties", "/dev/null"))
            .start(home.resolve("log"));
    daemon.awaitReady(() -> daemon.log().contains("Started Server@"));
  }

  /** One server for all the tests of this JVM. Each makes its own bucket. */
  public static S3Server shared() {
    return Shared.SERVER;
  }

  /** Serves the bucket {@code args[1]} on the port {@code args[0]}. */
  public static void main(String[] args) {
    S3Server server = new S3Server(Integer.parseInt(args[0]));
    System.out.println("serving " + Scratch.kept(server.objects.resolve(args[1])));
    server.daemon.process().onExit().join();
  }

  public int port() {
    return port;
  }

  /** The location of a new, empty bucket: {@code s3://NAME}. */
  public String newBucket() {
    String name = "bucket-" + UUID.randomUUID();
    Scratch.kept(objects.resolve(name));
    return "s3://" + name;
  }

  /** The file or folder behind an {@code s3://} location. */
  public Path path(String location) {
    return objects.resolve(location.substring("s3://".length()));
  }

  /** Copies a folder's files to a location, as {@code aws s3 sync} would. */
  public void upload(Path folder, String location) {
    try (Stream<Path> all = Files.walk(folder)) {
      for (Path file : all.filter(Files::isRegularFile).toList()) {
        Path object = path(location).resolve(folder.relativize(file));
        Scratch.kept(requireNonNull(object.getParent()));
        byte[] bytes = Files.readAllBytes(file);
        // S3Proxy cannot list a file that lacks its ETag.
        Files.setAttribute(
            Files.write(object, bytes),
            "user:user.content-md5",
            MessageDigest.getInstance("MD5").digest(bytes));
      }
    } catch (IOException | NoSuchAlgorithmException e) {
      throw new AssertionError(e);
    }
  }

  /** What a program needs to reach this server, and never AWS or a metadata address. */
  public Map<String, String> environment() {
    return environment(port);
  }

  /** The same, through a proxy on this port. */
  public Map<String, String> environment(int proxyPort) {
    return Map.of(
        "AWS_ENDPOINT_URL", "http://127.0.0.1:" + proxyPort,
        "AWS_REGION", REGION,
        "AWS_ACCESS_KEY_ID", ACCESS_KEY,
        "AWS_SECRET_ACCESS_KEY", SECRET_KEY,
        "AWS_EC2_METADATA_DISABLED", "true");
  }

  @Override
  public void close() {
    daemon.close();
  }

  /** The build puts it beside this module's classes, and on no class path. */
  private static Path jar() {
    URL classes = S3Server.class.getProtectionDomain().getCodeSource().getLocation();
    return Path.of(URI.create(classes.toString())).resolveSibling("s3proxy.jar");
  }
}
