package dev.culvert.cli.access;

import com.fasterxml.jackson.databind.JsonNode;
import dev.culvert.cli.client.Cli;
import dev.culvert.cli.client.Request;
import dev.culvert.cli.client.SavedLogin;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
    name = "login",
    description = "Check a token, read from standard input, and keep it for later commands.",
    footer = {"%nExample:", "  culvert login https://culvert.example.com < token.txt"})
public final class LoginCommand implements Runnable {
  private final Cli cli;

  @Parameters(paramLabel = "URL")
  private String url = "";

  public LoginCommand(Cli cli) {
    this.cli = cli;
  }

  @Override
  public void run() {
    SavedLogin login = new SavedLogin(url, cli.readSecret("Token"));
    JsonNode caller = new Request(login, List.of("caller")).get();
    Path file = login.save(cli.environment());
    cli.print(
        caller, () -> "Logged in to " + login.url() + " as " + caller.path("role").asText() + ".");
    cli.note("The token is kept in " + file + ".");
  }
}
