/**
 * Follows a table's commits in parallel lanes, without Flink. Start with {@link StepScheduler},
 * which decides each lane's next step, and {@link LaneReader}, which reads one. {@link ReadStart}
 * and {@link StepPlanner} say where a read begins and ends, and {@link ChangeRange} lists the steps
 * of a fixed range.
 */
package dev.thaw.internal.operation.stream;
