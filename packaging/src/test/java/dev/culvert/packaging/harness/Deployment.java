package dev.culvert.packaging.harness;

import java.util.UUID;

/** A running platform, of one process or many. */
public interface Deployment {
  /** The admin, with an ontology's name or "". */
  Client admin(String ontology);

  default Client member(String ontology, String role) {
    Client admin = admin(ontology);
    String token = admin.json("tokens create --role", role).path("token").asText();
    return new Client(admin.url(), token, ontology);
  }

  /** A developer of a new ontology. */
  default Client newOntology() {
    String name = "plant-" + UUID.randomUUID().toString().substring(0, 8);
    admin("").json("ontologies create", name);
    return member(name, "developer");
  }
}
