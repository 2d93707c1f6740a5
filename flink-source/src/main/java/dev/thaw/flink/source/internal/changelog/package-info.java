/**
 * The Flink source for scans and streams: an enumerator that sends lanes their steps, and readers
 * that emit each step's rows. Start with {@link LaneSource}. The logic that needs no Flink is in
 * core's {@code operation.stream}.
 */
package dev.thaw.flink.source.internal.changelog;
