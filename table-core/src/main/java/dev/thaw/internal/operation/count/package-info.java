/**
 * Counts the rows that commits added and removed, for the results that the command prints. Start
 * with {@link RowCounter}.
 */
package dev.thaw.internal.operation.count;
