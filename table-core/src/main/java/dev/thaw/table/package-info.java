/**
 * The public API for reading, writing and maintaining one table, without Flink. Get a {@link Table}
 * from a {@link dev.thaw.catalog.Catalog}; every other class here is reached from it.
 */
package dev.thaw.table;
