/**
 * Filters bound to field ids, tested against rows, statistics and partitions. Start with {@code
 * Condition}.
 */
package dev.thaw.internal.data.condition;
