package dev.thaw.internal.format;

import java.util.List;
import java.util.Map;

/**
 * What a writer reports about a finished file.
 *
 * @param columns by field id; empty for a format without column statistics
 * @param splitOffsets where its row groups start
 */
public record FileSummary(
    long rowCount, long sizeInBytes, Map<Integer, ColumnStats> columns, List<Long> splitOffsets) {}
