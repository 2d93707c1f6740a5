/**
 * Conditions on rows, for scans, deletes and overwrites. Start with the factory methods of {@link
 * Filter}.
 */
package dev.thaw.filter;
