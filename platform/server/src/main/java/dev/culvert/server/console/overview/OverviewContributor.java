package dev.culvert.server.console.overview;

/** A feature's part of the overview. It should cost no query for each resource. */
public interface OverviewContributor {
  void addTo(OverviewBuilder overview);
}
