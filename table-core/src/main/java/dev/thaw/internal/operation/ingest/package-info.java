/**
 * Commits each flush of a streaming sink exactly once, whatever fails or restarts. Start with
 * {@link SinkCommit}; {@link ProgressRecords} is what it stores in the table.
 */
package dev.thaw.internal.operation.ingest;
