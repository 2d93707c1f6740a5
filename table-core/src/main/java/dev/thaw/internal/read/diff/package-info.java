/**
 * Scans a snapshot, or computes the changes between two. Start with {@code Differ}. Its stages are
 * {@code DiffPlan}, {@code ChangedPositions}, {@code ChangedRows} and {@code NetChanges}.
 */
package dev.thaw.internal.read.diff;
