package dev.culvert.store.errors;

/**
 * An error as users see it, the same in the API, the CLI and a build's record.
 *
 * @param message names the thing and the cause
 * @param hint gives the next step
 */
public record Failure(ErrorCode code, String message, String hint) {}
