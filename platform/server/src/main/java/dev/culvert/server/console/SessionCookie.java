package dev.culvert.server.console;

import static java.util.Objects.requireNonNullElse;

import io.javalin.http.Context;

/** The cookie that holds a session's secret. No script can read it. */
final class SessionCookie {
  private final String name;
  private final String attributes;

  SessionCookie(boolean secure, int port) {
    // Cookies know no ports, and several platforms may run side by side on one machine.
    name = secure ? "__Host-culvert-session" : "culvert-session-" + port;
    attributes = "; Path=/; HttpOnly; SameSite=Lax" + (secure ? "; Secure" : "");
  }

  /** Empty if there is none. */
  String read(Context http) {
    return requireNonNullElse(http.cookie(name), "");
  }

  void write(Context http, String secret) {
    http.header("Set-Cookie", name + "=" + secret + attributes);
  }

  void clear(Context http) {
    http.header("Set-Cookie", name + "=; Max-Age=0" + attributes);
  }
}
