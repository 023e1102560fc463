package dev.culvert.server.console;

import gg.jte.models.runtime.JteModel;

/** What a page answers with. */
public sealed interface Reply {
  /** A whole page, or the part of one that htmx asked for. */
  record Html(JteModel model) implements Reply {}

  /** Sends the browser to another page of the console. */
  record Redirect(String path) implements Reply {}

  /** The handler has written the reply itself: a download or a subscription. */
  record Written() implements Reply {}

  static Reply html(JteModel model) {
    return new Html(model);
  }

  static Reply redirect(String path) {
    return new Redirect(path);
  }
}
