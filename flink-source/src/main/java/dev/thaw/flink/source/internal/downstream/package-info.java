/**
 * Inspects the operators after a source, to decide whether a job can start or resume without its
 * state. Start with {@link Downstream}, the result; {@link JobOperators} computes it.
 */
package dev.thaw.flink.source.internal.downstream;
