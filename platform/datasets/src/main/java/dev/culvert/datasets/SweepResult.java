package dev.culvert.datasets;

import java.util.List;

/**
 * What one round of maintenance did.
 *
 * @param filesDeleted counts unfinished uploads too
 * @param failures the datasets that could not be tidied, each with the reason
 */
public record SweepResult(long filesDeleted, List<String> failures) {}
