package dev.culvert.server.transforms;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.culvert.store.builds.Build;
import dev.culvert.store.transforms.TransformDefinition;
import dev.culvert.store.types.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A transform as developers see it.
 *
 * @param columns of its dataset, or as the next build will give them; empty if not known yet
 * @param changedSnapshotInputs those that have changed since the last full build, by alias
 * @param lastBuild the latest, even if it is still under way
 * @param warnings what a put could not check
 */
public record TransformView(
    String rid,
    @JsonUnwrapped TransformDefinition definition,
    List<Column> columns,
    List<String> changedSnapshotInputs,
    @Nullable Build lastBuild,
    List<String> warnings) {}
