package dev.culvert.datasets;

import dev.culvert.datasets.storage.S3Access;
import dev.culvert.testing.S3Server;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;

/** Reaches the test server alone: the SDK is left nothing to look up. */
public final class TestS3 {
  private TestS3() {}

  /** The server is started when it is first needed. */
  public static S3Access access() {
    return new S3Access(
        Duration.ofMinutes(1),
        client -> account(S3Server.shared().port(), S3Server.SECRET_KEY).applyTo(client));
  }

  public static S3Access.Account account(int port, String secret) {
    return client ->
        client
            .endpointOverride(URI.create("http://127.0.0.1:" + port))
            .region(Region.of(S3Server.REGION))
            .forcePathStyle(true)
            .credentialsProvider(
                StaticCredentialsProvider.create(
                    AwsBasicCredentials.create(S3Server.ACCESS_KEY, secret)));
  }

  /** The file behind a location of either kind. */
  public static Path path(String location) {
    return location.startsWith("s3://")
        ? S3Server.shared().path(location)
        : Path.of(location.replaceFirst("^file://", ""));
  }
}
