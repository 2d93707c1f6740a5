/**
 * Rows in memory, independent of tables and files: column vectors, single values, conditions, byte
 * encodings and external sorting. Start with {@code vector.Batch}.
 */
package dev.thaw.internal.data;
