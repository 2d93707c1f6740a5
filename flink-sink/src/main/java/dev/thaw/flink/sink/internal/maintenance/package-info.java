/**
 * Compaction and snapshot expiry, on background threads of a running sink. Start with {@link
 * Maintenance}.
 */
package dev.thaw.flink.sink.internal.maintenance;
