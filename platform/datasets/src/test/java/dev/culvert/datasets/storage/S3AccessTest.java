package dev.culvert.datasets.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Makes no client, and so dials nothing. */
class S3AccessTest {
  @ParameterizedTest
  @CsvSource({
    "'', '', false",
    "'', path, true",
    "http://127.0.0.1:9000, '', true",
    "https://minio.example.com, '', true",
    "https://minio.example.com, virtual, false",
    "https://oss-cn-shanghai.aliyuncs.com, '', false",
    "https://oss-cn-shanghai.aliyuncs.com, path, true",
    "https://COS.ap-guangzhou.myqcloud.com:443/, '', false",
    "https://obs.cn-north-4.myhuaweicloud.com, '', false",
    "https://oss.aliyuncs.com.example.com, '', true"
  })
  void theBucketGoesWhereTheStoreTakesIt(String endpoint, String chosen, boolean inPath) {
    assertThat(
            S3Access.usesPathStyle(
                Map.of("AWS_ENDPOINT_URL", endpoint, S3Access.ADDRESSING, chosen)))
        .isEqualTo(inPath);
  }

  @Test
  void theEndpointOfS3GoesBeforeThatOfAllServices() {
    Map<String, String> both =
        Map.of(
            "AWS_ENDPOINT_URL", "http://127.0.0.1:9000",
            "AWS_ENDPOINT_URL_S3", "https://oss-cn-shanghai.aliyuncs.com");
    assertThat(S3Access.usesPathStyle(both)).isFalse();
  }

  @Test
  void anUnknownStyleIsRefused() {
    assertThatThrownBy(() -> S3Access.usesPathStyle(Map.of(S3Access.ADDRESSING, "host")))
        .hasMessageContaining("CULVERT_S3_ADDRESSING cannot be \"host\"");
  }

  /** The SDK finds these by name, and only when a profile asks for them. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "sts.internal.StsProfileCredentialsProviderFactory",
        "sso.auth.SsoProfileCredentialsProviderFactory",
        "ssooidc.SsoOidcProfileTokenProviderFactory"
      })
  void theModulesThatProfilesNeedAreThere(String factory) throws ReflectiveOperationException {
    assertThat(Class.forName("software.amazon.awssdk.services." + factory).getConstructor())
        .isNotNull();
  }
}
