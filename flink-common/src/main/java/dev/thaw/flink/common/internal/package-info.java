/**
 * What the sink, the source and the SQL layer share. Start with {@link StateSerializer}, which
 * versions the state of the sink and the source. The sub-packages adapt Flink's rows and file
 * systems to core's.
 */
package dev.thaw.flink.common.internal;
