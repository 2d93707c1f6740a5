package dev.thaw.internal.operation.compact.auto;

import java.io.Serializable;
import java.util.Map;

/**
 * What compaction needs to know of the job that it runs in.
 *
 * @param overrides the table properties that the job sets for itself
 * @param startSequence the table's last sequence number when the job was built
 */
public record SinkJob(
    String tableUuid, String branch, Map<String, String> overrides, long startSequence)
    implements Serializable {}
