/**
 * The operators that write a stream: writers, one aggregator and one committer. Start with {@link
 * SinkTopology}, which connects them. The commit itself is in core's {@code operation.ingest}.
 */
package dev.thaw.flink.sink.internal.ingest;
