/**
 * Connects Flink's SQL planner to the source: changelog mode, projections, filters and watermarks.
 * Start with {@link ThawTableSource}; {@link ReadPlan} holds what is decided before anything is
 * pushed down.
 */
package dev.thaw.flink.sql.internal.source;
