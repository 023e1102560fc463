package dev.culvert.packaging.console;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Platform;
import java.io.IOException;
import java.util.List;
import org.jdbi.v3.core.Handle;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;

class RestoredPageTest {
  private final Platform platform = Platform.shared();

  @Test
  void theAdminRevokesOneOfEachKindAndConfirmsTheRest() throws IOException {
    Client kept = platform.newOntology();
    Client admin = platform.admin(kept.ontology());
    Client leaked = platform.member(kept.ontology(), "reader");
    kept.json("streams create --api-name mes --key id");
    List<String> revoked =
        List.of(
            admin.json("tokens list").path(1).path("rid").asText(),
            kept.json("streams key create mes").path("rid").asText(),
            kept.json("connectivity agent register --api-name box --display-name Box")
                .path("rid")
                .asText(),
            "stolen");
    try (Handle store = Jdbi.open(platform.storeUrl())) {
      store.execute("INSERT INTO relay_host VALUES ('stolen', 'r.example:1', 'r.example:1', 'x')");
      store.execute(
          """
          INSERT INTO suspension SELECT rid FROM credential
          WHERE rid = 'stolen' OR ontology_rid = (SELECT rid FROM ontology WHERE api_name = ?)
          """,
          kept.ontology());
    }

    try (Tab tab = new Tab(kept, Tab.desktop())) {
      tab.page().navigate(kept.url() + "/sign-in");
      tab.fill("token", kept.token());
      tab.press("Sign in");
      tab.sees("body", "the token is suspended");
    }
    try (Tab tab = Tab.signedIn(admin)) {
      tab.open("overview");
      tab.sees(".problem", "restored from a backup");
      EveryPageTest.keepPicture(tab, "restored-overview");
      tab.follow("Review");
      revoked.forEach(rid -> tab.page().locator("[value='" + rid + "']").check());
      EveryPageTest.keepPicture(tab, "restored");
      tab.press("Revoke those ticked, and confirm the rest");
      tab.sees(".status", "Nothing is suspended");
    }

    assertThat(leaked.error("objects list Any").toString()).contains("revoked");
    assertThat(kept.json("streams key list mes")).isEmpty();
    assertThat(kept.json("connectivity agent show box").path("status").asText())
        .isEqualTo("REVOKED");
    assertThat(platform.admin("").json("audit --limit 5").findValuesAsText("action"))
        .containsExactlyInAnyOrder(
            "token.revoke", "publish-key.revoke", "agent.revoke", "node.revoke", "access.confirm");
  }
}
