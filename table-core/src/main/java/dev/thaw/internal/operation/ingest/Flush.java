package dev.thaw.internal.operation.ingest;

import dev.thaw.internal.write.files.WrittenFiles;
import org.jspecify.annotations.Nullable;

/**
 * The files that all of a sink's writers wrote for one checkpoint. It becomes one snapshot.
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
