/**
 * The sinks of {@code INSERT}, {@code UPDATE}, {@code DELETE}, {@code MERGE} and {@code CREATE
 * TABLE … AS}. They negotiate with the planner, and leave the writing to flink-sink. Start with
 * {@link ThawTableSink}.
 */
package dev.thaw.flink.sql.internal.sink;
