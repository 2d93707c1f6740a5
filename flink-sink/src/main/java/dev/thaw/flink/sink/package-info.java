/** Writes a DataStream into a table, exactly once. {@link ThawSink} is the whole API. */
package dev.thaw.flink.sink;
