package dev.culvert.datasets.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.culvert.store.errors.CulvertException;
import dev.culvert.store.errors.ErrorCode;
import dev.culvert.store.errors.Failure;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PlaceTest {
  @ParameterizedTest
  @CsvSource({
    "s3://data, s3://data",
    "S3://data/, s3://data",
    "s3://da.ta-1/A_b/c=1//, s3://da.ta-1/A_b/c=1",
    "/srv/a/../data/, /srv/data"
  })
  void aPlaceHasOneSpelling(String typed, String spelling) {
    assertThat(Place.parse(typed)).hasToString(spelling).isEqualTo(Place.parse(spelling));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "s3://",
        "s3:/data",
        " s3://data",
        "s3://data ",
        "s3://Data",
        "s3://data//a",
        "s3://data/a/../b",
        "s3://data/a?b",
        "s3://host:9000/data",
        "s3://key:secret@data",
        "s3://key:sec/ret@data",
        "s3a://data",
        "https://key:secret@host/data",
        "/srv/a\0b"
      })
  void whatIsNoPlaceIsRefusedWithoutQuotingASecret(String typed) {
    Failure failure = assertThrows(CulvertException.class, () -> Place.parse(typed)).failure();
    assertThat(failure.code()).isEqualTo(ErrorCode.INVALID_ARGUMENT);
    assertThat(failure.message()).doesNotContain("sec");
  }
}
