package dev.culvert.server.console.overview;

import static dev.culvert.server.console.Reply.html;
import static dev.culvert.server.console.Reply.redirect;
import static dev.culvert.store.access.Role.ADMIN;

import dev.culvert.server.access.RestoredAccess;
import dev.culvert.server.console.Pages;
import dev.culvert.server.console.Reply;
import dev.culvert.server.console.Visit;

/** Where the admin reviews the access that a restore has suspended. */
public final class RestoredPages {
  private final RestoredAccess access;

  public RestoredPages(RestoredAccess access) {
    this.access = access;
  }

  public void addTo(Pages pages) {
    pages.global().get("/restored", ADMIN, this::show);
    pages.global().post("/restored", ADMIN, this::confirm);
  }

  private Reply show(Visit visit) {
    return html(visit.views().overviewRestored(visit.ui(), access.list(null)));
  }

  private Reply confirm(Visit visit) {
    access.confirm(visit.call().caller(), visit.form().all("revoke"));
    return redirect("/restored");
  }
}
