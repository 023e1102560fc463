package dev.culvert.datasets.storage;

import java.time.Duration;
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
  private static final int ATTEMPTS = 3;
  private static final int CONNECTIONS = 256;

  /** Sets what the SDK should not find for itself. */
  public interface Account {
    void applyTo(S3ClientBuilder client);
  }

  /** As AWS's own tools do it: from variables, profiles or the machine's role. */
  public static S3Access fromEnvironment() {
    // Other servers seldom have a host name for each bucket.
    boolean otherServer =
        System.getenv("AWS_ENDPOINT_URL") != null || System.getenv("AWS_ENDPOINT_URL_S3") != null;
    return new S3Access(Duration.ofSeconds(10), client -> client.forcePathStyle(otherServer));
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
