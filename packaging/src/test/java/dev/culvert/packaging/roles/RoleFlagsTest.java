package dev.culvert.packaging.roles;

import static org.assertj.core.api.Assertions.assertThat;

import dev.culvert.packaging.harness.Client;
import dev.culvert.packaging.harness.Installed;
import dev.culvert.testing.Outcome;
import dev.culvert.testing.Program;
import dev.culvert.testing.Scratch;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Mistakes on the command line are refused before anything is made. */
class RoleFlagsTest {
  private final Path data = Scratch.folder("flags").resolve("data");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --roles server --storage /s                        | give --database-url
          --roles server,worker                              | give --database-url
          --roles worker --database-url u                    | give --storage
          --roles relay --database-url u                     | --database-url is not for --roles relay
          --roles relay --storage /s                         | --storage is not for --roles relay
          --roles relay --smtp-password-file f               | --smtp-password-file is not for
          --roles worker --relay-listen 127.0.0.1:1          | --relay-listen is not for --roles worker
          --roles server,relay --join-token-file f           | for a relay that runs apart
          --roles servers                                    | --roles
          --roles ,                                          | --roles
          --internal-address 127.0.0.1:1                     | needs --internal-listen
          --replace everything                               | --replace takes one of
          --roles server --replace sealing.key               | is for a worker
          --roles worker --replace admin.token               | is for a server
          """)
  void wrongUsage(String flags, String message) {
    Outcome outcome = serve(Map.of(), flags);
    assertThat(outcome.exit()).as("%s", outcome).isEqualTo(2);
    assertThat(outcome.err()).contains(message);
    assertThat(data).doesNotExist();
  }

  @Test
  void aRelayRefusesTheDatabasesLoginInItsEnvironmentToo() {
    assertThat(serve(Map.of("CULVERT_DATABASE_URL", "hunter2"), "--roles relay").err())
        .contains("unset CULVERT_DATABASE_URL")
        .doesNotContain("hunter2");
  }

  @Test
  void aRelaySaysHowToJoin() {
    Object[] relay = {
      "serve", "--roles", "relay", "--data", data, "--listen", "127.0.0.1:" + Scratch.freePort()
    };
    assertThat(Installed.culvert(relay).run().err()).contains("culvert nodes add-relay");
    assertThat(Installed.culvert(relay, "--join-token-file", "-").input("cvr1_hunter2").run().err())
        .contains("cut short")
        .doesNotContain("hunter2", "\tat ");
  }

  private Outcome serve(Map<String, String> variables, String flags) {
    return Client.run(variables, "", Program.spread("serve", "--data", data, flags.split(" ")));
  }
}
