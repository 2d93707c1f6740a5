/**
 * The sink's implementation, and what its sub-packages share. {@code ingest} writes a stream,
 * {@code statement} runs a batch statement, {@code maintenance} compacts inside the job, and {@code
 * setup} reads the options. Start with {@link SinkSetup}, which every task receives.
 */
package dev.thaw.flink.sink.internal;
