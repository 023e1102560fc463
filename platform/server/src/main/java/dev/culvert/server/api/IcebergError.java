package dev.culvert.server.api;

import dev.culvert.store.errors.Failure;

/** A failure in the shape that Iceberg's REST protocol gives it. */
record IcebergError(Detail error) {
  /**
   * What went wrong.
   *
   * @param type the exception that Iceberg's clients raise for it
   * @param code the HTTP status
   */
  record Detail(String message, String type, int code) {}

  static boolean isDueAt(String path) {
    return path.startsWith(Api.ROOT + Api.ICEBERG);
  }

  static IcebergError of(Failure failure, String path) {
    int status = ErrorReplies.status(failure.code());
    String type =
        switch (status) {
          case 400, 413 -> "BadRequestException";
          case 401 -> "NotAuthorizedException";
          case 403 -> "ForbiddenException";
          case 404 -> missing(path);
          case 503 -> "ServiceUnavailableException";
          default -> "ServiceFailureException";
        };
    return new IcebergError(new Detail(failure.message() + ". " + failure.hint(), type, status));
  }

  /**
   * Names what was asked for, even if it is the namespace that is absent. A client first tries
   * {@code plant.orders.files} as a table of {@code plant.orders}, and goes on only if told this.
   */
  private static String missing(String path) {
    if (path.matches(".*/namespaces/[^/]+/tables/.+")) {
      return "NoSuchTableException";
    }
    if (path.matches(".*/namespaces/[^/]+/views/.+")) {
      return "NoSuchViewException";
    }
    return path.contains("/namespaces") ? "NoSuchNamespaceException" : "NotFoundException";
  }
}
