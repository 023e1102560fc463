package dev.culvert.store.connectivity;

import static dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice.OFF;
import static dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice.UNVERIFIED;
import static dev.culvert.store.connectivity.ConnectionDefinition.TlsChoice.VERIFY;
import static dev.culvert.store.connectivity.Tenant.DATABASE;
import static dev.culvert.store.connectivity.Tenant.OPENER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Named.named;

import dev.culvert.store.keys.SealingKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class PasswordsTest {
  private final Tenant tenant = new Tenant();

  static Stream<Named<Function<Tenant, Saved<?>>>> moves() {
    return Stream.of(
        named("host", t -> t.route(t.developer, "route", "other", 5432, "a", "b")),
        named("port", t -> t.route(t.developer, "route", "db", 5433, "a", "b")),
        named("another agent", t -> t.route(t.developer, "route", "db", 5432, "a", "c")),
        named("one more agent", t -> t.route(t.developer, "route", "db", 5432, "a", "b", "c")),
        named("direct", t -> t.route(t.admin, "route", "db", 5432)),
        named("tls off", t -> t.connect("erp", "route", "reader", OFF, "PEM\nTEXT")),
        named("unverified", t -> t.connect("erp", "route", "reader", UNVERIFIED, "PEM\nTEXT")),
        named("another CA", t -> t.connect("erp", "route", "reader", VERIFY, "OTHER")),
        named("no CA", t -> t.connect("erp", "route", "reader", VERIFY, null)),
        named(
            "another policy",
            t -> {
              t.route(t.developer, "second", "db", 5432, "c");
              return t.connect("erp", "second", "reader", VERIFY, "PEM\nTEXT");
            }));
  }

  @ParameterizedTest
  @MethodSource("moves")
  void aNewDestinationClearsIt(Function<Tenant, Saved<?>> move) {
    assertThat(move.apply(tenant).warnings())
        .anyMatch(warning -> warning.contains("culvert connectivity secret erp Password"));
    assertThat(tenant.erp().password()).isNull();
  }

  @Test
  void otherChangesKeepIt() {
    assertThat(tenant.route(tenant.developer, "route", "db", 5432, "b", "a").warnings()).isEmpty();
    assertThat(tenant.connect("erp", "route", "other", null, "PEM\r\nTEXT\r\n").warnings())
        .isEmpty();
    assertThat(OPENER.open(tenant.erp())).isEqualTo("first");
  }

  @Test
  void itOpensOnlyForItsOwnConnectionAndDestination() {
    SealedPassword sealed = tenant.setPassword("erp", " 密码;\n").password();
    assertThat(OPENER.open(tenant.erp())).isEqualTo(" 密码;\n");

    tenant.connect("twin", "route", "reader", VERIFY, "PEM\nTEXT");
    tenant.connect("erp", "route", "reader", OFF, null);
    for (String name : new String[] {"twin", "erp"}) {
      String rid = tenant.setPassword(name, "replaced").rid();
      Connection copied =
          DATABASE.query(
              handle -> {
                handle.execute(
                    "UPDATE connection SET sealed_password = ? WHERE rid = ?",
                    sealed.base64(),
                    rid);
                return Connections.byRid(handle, rid);
              });
      assertThatThrownBy(() -> OPENER.open(copied)).hasMessageContaining("another destination");
    }
  }

  @Test
  void theKeyIsInAPrivateFileOfAKnownFormat(@TempDir Path folder) throws IOException {
    Path file = folder.resolve("sealing.key");
    SealingKey other = SealingKey.load(file);
    assertThat(SealingKey.load(file).publicKey()).isEqualTo(other.publicKey());
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
        .isEqualTo("rw-------");

    Files.writeString(file, "{\"format\": 2, \"unknown\": true}");
    assertThatThrownBy(() -> SealingKey.load(file)).hasMessageContaining("newer version");
    Files.writeString(file, "");
    assertThatThrownBy(() -> SealingKey.load(file)).hasMessageContaining("is damaged");
  }
}
