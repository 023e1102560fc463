package dev.culvert.datasets.storage;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * How S3 is reached. No class of the SDK is loaded until a client is needed.
 *
 * @param patience how long a request may go without an answer
 * @param account gives the client its endpoint, region and credentials
 */
public record S3Access(Duration patience, Account account) {
  static final String ADDRESSING = "CULVERT_S3_ADDRESSING";

  /** The stores of Alibaba, Tencent and Huawei. */
  private static final Pattern VIRTUAL_HOSTS_ONLY =
      Pattern.compile("(?i)https?://[^/]+\\.(aliyuncs|myqcloud|myhuaweicloud)\\.com(:\\d+)?/?");

  private static final int ATTEMPTS = 3;
  private static final int CONNECTIONS = 256;

  /** Sets what the SDK should not find for itself. */
  public interface Account {
    void applyTo(S3ClientBuilder client);
  }

  /** As AWS's own tools do it: from variables, profiles or the machine's role. */
  public static S3Access fromEnvironment() {
    boolean pathStyle = usesPathStyle(System.getenv());
    return new S3Access(Duration.ofSeconds(10), client -> client.forcePathStyle(pathStyle));
  }

  /** A site's own server seldom has a host name for each bucket, and some clouds take no other. */
  static boolean usesPathStyle(Map<String, String> variables) {
    String endpoint =
        variables.getOrDefault(
            "AWS_ENDPOINT_URL_S3", variables.getOrDefault("AWS_ENDPOINT_URL", ""));
    String chosen = variables.getOrDefault(ADDRESSING, "");
    return switch (chosen) {
      case "path" -> true;
      case "virtual" -> false;
      case "" -> !endpoint.isEmpty() && !VIRTUAL_HOSTS_ONLY.matcher(endpoint).matches();
      default ->
          throw new CulvertException(
              ErrorCode.INVALID_ARGUMENT,
              ADDRESSING + " cannot be \"" + chosen + "\"",
              "Set it to path or virtual, or leave it unset.");
    };
  }

  S3Client connect() {
    S3ClientBuilder client =
        S3Client.builder()
            .httpClientBuilder(
                Apache5HttpClient.builder()
                    .connectionTimeout(patience)
                    .socketTimeout(patience)
                    .maxConnections(CONNECTIONS))
            // A socket's time-out does not end a write that is stuck.
            .overrideConfiguration(
                it ->
                    it.apiCallAttemptTimeout(patience.multipliedBy(9))
                        .retryStrategy(
                            AwsRetryStrategy.standardRetryStrategy().toBuilder()
                                .maxAttempts(ATTEMPTS)
                                .build()))
            // Many servers lack the SDK's trailing checksums. All check Content-MD5.
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
            .serviceConfiguration(it -> it.chunkedEncodingEnabled(false));
    account.applyTo(client);
    return client.build();
  }
}
