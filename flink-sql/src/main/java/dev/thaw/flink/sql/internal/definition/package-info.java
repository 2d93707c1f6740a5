/**
 * Converts between Flink's description of a table and Iceberg's. {@link TableDefinition} goes from
 * {@code CREATE TABLE} to Iceberg, and {@link CatalogTables} goes back. {@link DerivedName} handles
 * names such as {@code t$files}.
 */
package dev.thaw.flink.sql.internal.definition;
