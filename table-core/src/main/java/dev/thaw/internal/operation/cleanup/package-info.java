/**
 * Deletes the history and files that a table no longer needs, but none that another table uses.
 * Start with {@link Expirer} for snapshots, {@link OrphanFiles} for unreferenced files, and {@link
 * Purge} for a dropped table.
 */
package dev.thaw.internal.operation.cleanup;
