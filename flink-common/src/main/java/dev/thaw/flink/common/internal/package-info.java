/**
 * What the sink, the source and the SQL layer share. Start with {@link StateSerializer}, which
 * writes everything that Thaw keeps in Flink's state. The sub-packages adapt Flink's rows and file
 * systems to core's.
 */
package dev.thaw.flink.common.internal;
