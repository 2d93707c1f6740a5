/**
 * The function and partitioner of a lookup join. They convert Flink's keys and rows, and leave the
 * rest to core's {@code TableLookup}. Start at {@link
 * dev.thaw.flink.source.internal.lookup.LookupSetup}.
 */
package dev.thaw.flink.source.internal.lookup;
