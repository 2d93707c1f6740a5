package dev.thaw.internal.format;

import org.jspecify.annotations.Nullable;

/**
 * Exact statistics of one primitive field. Inside a list or map, only the size is meaningful.
 *
 * @param valueCount the values, nulls and NaNs included
 * @param min the least scalar that is neither null nor NaN; null if there is none, or if it was not
 *     tracked
 */
public record ColumnStats(
    long sizeInBytes,
    long valueCount,
    long nullCount,
    long nanCount,
    @Nullable Object min,
    @Nullable Object max) {}
