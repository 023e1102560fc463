package dev.culvert.server.console.overview;

import static dev.culvert.server.console.Reply.html;
import static dev.culvert.server.console.Reply.redirect;
import static dev.culvert.store.access.Role.ADMIN;
import static dev.culvert.store.access.Role.DEVELOPER;
import static dev.culvert.store.access.Role.READER;

import dev.culvert.server.console.Addresses;
import dev.culvert.server.console.Pages;
import dev.culvert.server.console.Reply;
import dev.culvert.server.console.Visit;
import dev.culvert.store.access.Ontologies;
import dev.culvert.store.access.Ontology;
import dev.culvert.store.database.Database;
import java.util.List;

/** Where a visitor lands, and the admin's choice of ontology. */
public final class HomePages {
  private final Database database;

  public HomePages(Database database) {
    this.database = database;
  }

  public void addTo(Pages pages) {
    pages.global().get("/", READER, this::land);
    pages
        .global()
        .get(
            "/ontologies",
            ADMIN,
            visit -> html(visit.views().overviewOntologies(visit.ui(), ontologies(visit))));
    pages.global().post("/ontologies", ADMIN, this::create);
    pages.get(
        "",
        READER,
        visit -> redirect(visit.ui().to(visit.ui().can(DEVELOPER) ? "overview" : "objects")));
  }

  private Reply land(Visit visit) {
    List<Ontology> reached = ontologies(visit);
    return redirect(reached.size() == 1 ? Addresses.of(reached.get(0)) : "/ontologies");
  }

  private Reply create(Visit visit) {
    String name = visit.form().text("apiName");
    Ontology created =
        database.inTransaction(handle -> Ontologies.create(handle, visit.call().caller(), name));
    return redirect(Addresses.of(created));
  }

  private List<Ontology> ontologies(Visit visit) {
    return database.query(handle -> Ontologies.list(handle, visit.call().caller()));
  }
}
