/**
 * Changes a table's schema, partitioning and properties. Start with {@link TableDraft}, which
 * collects the edits and commits them together.
 */
package dev.thaw.internal.operation.alter;
