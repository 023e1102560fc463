package dev.culvert.datasets.storage;

import com.google.common.base.Throwables;
import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import java.util.Objects;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.exception.SdkException;

/** Says what a failure of S3 means to the admin, and whether it may pass. */
final class S3Failures {
  private static final String KEYS = "AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY";

  private S3Failures() {}

  static CulvertException explain(Place.Prefix place, SdkException failure) {
    if (failure instanceof AwsServiceException answer) {
      return refusal(place, answer);
    }
    String message = String.valueOf(failure.getMessage());
    if (message.contains("Unable to load region")) {
      return lasting(place, "no region is set", "Set AWS_REGION for culvert serve.", failure);
    } else if (message.contains("Unable to load credentials")) {
      return lasting(
          place,
          "no credentials are set",
          "Set " + KEYS + " for serve, or renew its profile with aws sso login.",
          failure);
    }
    return passing(
        place,
        "S3 did not answer, or broke off (" + Throwables.getRootCause(failure).getMessage() + ")",
        failure);
  }

  private static CulvertException refusal(Place.Prefix place, AwsServiceException answer) {
    String code =
        Objects.requireNonNullElse(answer.awsErrorDetails().errorCode(), "" + answer.statusCode());
    return switch (code) {
      case "NoSuchBucket" ->
          lasting(
              place,
              "the bucket " + place.bucket() + " does not exist",
              "Create it, or check its name and AWS_ENDPOINT_URL.",
              answer);
      case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "ExpiredToken" ->
          lasting(
              place,
              "S3 does not accept the credentials (" + code + ")",
              "Check " + KEYS + " where culvert serve runs.",
              answer);
      case "PermanentRedirect", "AuthorizationHeaderMalformed", "301" ->
          lasting(
              place, "the bucket is in another region", "Set AWS_REGION to the bucket's.", answer);
      case "SecondLevelDomainForbidden", "PathStyleDomainForbidden" ->
          lasting(
              place,
              "the store takes a bucket's name only in the host name (" + code + ")",
              "Set " + S3Access.ADDRESSING + "=virtual for culvert serve.",
              answer);
      case "RequestTimeTooSkewed" ->
          lasting(place, "this machine's clock is far from S3's", "Set the clock.", answer);
      case "RequestTimeout", "BadDigest", "IncompleteBody", "NoSuchUpload", "429" ->
          passing(place, "S3 answered " + code, answer);
      default ->
          answer.statusCode() >= 500 && answer.statusCode() != 501
              ? passing(place, "S3 answered " + code, answer)
              : lasting(
                  place,
                  "S3 refused a request (" + code + ")",
                  "Let these credentials get, put, delete and list objects there, and list and"
                      + " abort multipart uploads.",
                  answer);
    };
  }

  private static CulvertException lasting(Place place, String why, String hint, Throwable cause) {
    return new CulvertException(ErrorCode.UNAVAILABLE, message(place, why), hint, cause);
  }

  private static CulvertException passing(Place place, String why, Throwable cause) {
    return CulvertException.retryable(
        ErrorCode.UNAVAILABLE,
        message(place, why),
        "Check that S3 is up and can be reached (AWS_ENDPOINT_URL), then try again.",
        cause);
  }

  private static String message(Place place, String why) {
    return "the storage " + place + " cannot be used: " + why;
  }
}
