/**
 * The source's implementation. Start in {@code setup}, which turns options into a source; {@code
 * changelog} runs scans and streams, {@code history} reads the tables of changes and metadata, and
 * {@code downstream} inspects the rest of the job.
 */
package dev.thaw.flink.source.internal;
