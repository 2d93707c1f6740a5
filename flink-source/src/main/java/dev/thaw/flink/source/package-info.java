/**
 * Reads a table as a DataStream: one snapshot, or a changelog. {@link ThawSource} is the whole API.
 */
package dev.thaw.flink.source;
