package dev.thaw.partition;

import java.io.Serializable;

/** One value of a partition: a transform of the column with id {@code sourceId}. */
public record PartitionField(int id, String name, int sourceId, Transform transform)
    implements Serializable {}
