/**
 * Keeps the states of the main branch between its hourly tags once they have expired, in packs that
 * hold a copy of their snapshots and short-lived files. Start with {@link Archive} for what is
 * stored, and {@link Recall} for reading it.
 */
package dev.thaw.internal.snapshot.archive;
