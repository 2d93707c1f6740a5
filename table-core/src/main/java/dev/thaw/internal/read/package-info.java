/**
 * Reads tables: scans and diffs, the deletes that they apply, a cache of rows by key, and metadata
 * tables. Start with {@code diff.Differ}.
 */
package dev.thaw.internal.read;
