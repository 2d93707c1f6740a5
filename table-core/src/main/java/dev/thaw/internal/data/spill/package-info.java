/**
 * Sorts byte records within a memory budget, spilling to local disk. Start with {@code
 * ExternalSorter}.
 */
package dev.thaw.internal.data.spill;
