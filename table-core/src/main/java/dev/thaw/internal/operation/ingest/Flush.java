package dev.thaw.internal.operation.ingest;

import dev.thaw.internal.write.files.WrittenFiles;
import org.jspecify.annotations.Nullable;

/**
 * What all of a sink's writers flushed at one checkpoint: one snapshot to be.
 *
 * @param state the sink's state with this flush counted
 * @param previousRun the run that made the flush before this one
 * @param wapId the audit id to stage it under, or null to commit it to the state's branch
 * @param last whether the sink's input has ended
 */
public record Flush(
    SinkState state,
    String previousRun,
    long checkpointId,
    boolean last,
    @Nullable String wapId,
    WrittenFiles files) {}
