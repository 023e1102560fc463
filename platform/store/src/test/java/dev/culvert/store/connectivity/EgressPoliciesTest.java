package dev.culvert.store.connectivity;

import static dev.culvert.store.connectivity.Tenant.DATABASE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.culvert.store.resources.Resource;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class EgressPoliciesTest {
  private final Tenant tenant = new Tenant();

  @Test
  void whatIsOrBecomesDirectIsTheAdmins() {
    Resource direct = tenant.route(tenant.admin, "direct", "db", 5432).value().resource();

    assertForbidden(() -> tenant.route(tenant.developer, "new", "db", 5432));
    assertForbidden(() -> tenant.route(tenant.developer, "route", "db", 5432));
    assertForbidden(() -> tenant.route(tenant.developer, "direct", "db", 5432, "a"));
    assertForbidden(
        () ->
            DATABASE.useTransaction(
                handle -> EgressPolicies.delete(handle, tenant.developer, direct)));
    assertThat(tenant.connect("mes", "direct", "reader", null, null).value().egress().resource())
        .isEqualTo(direct);
  }

  @Test
  void aConnectionGoesNowhereButToItsPolicysHostAndPort() {
    tenant.route(tenant.developer, "elsewhere", "db", 5433, "a");
    assertThatThrownBy(() -> tenant.connect("erp", "elsewhere", "reader", null, null))
        .hasMessageContaining("leads to db and port 5433");
    assertThat(tenant.erp().obstacle()).isEmpty();

    tenant.route(tenant.developer, "route", "moved", 5432, "a", "b");
    tenant.setPassword("erp", "again");
    assertThatThrownBy(() -> Tenant.OPENER.open(tenant.erp()))
        .hasMessageContaining("leads to moved and port 5432");
  }

  private static void assertForbidden(ThrowingCallable act) {
    assertThatThrownBy(act).hasMessageContaining("needs the admin role");
  }
}
