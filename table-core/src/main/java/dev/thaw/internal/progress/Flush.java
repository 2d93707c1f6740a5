package dev.thaw.internal.progress;

import dev.thaw.internal.write.WrittenFiles;

/**
 * What all of a sink's writers flushed at one checkpoint: one snapshot to be.
 *
 * @param state the sink's state with this flush counted
 * @param previousRun the run that made the flush before this one
 * @param last whether the sink's input has ended
 */
public record Flush(
    SinkState state, String previousRun, long checkpointId, boolean last, WrittenFiles files) {}
