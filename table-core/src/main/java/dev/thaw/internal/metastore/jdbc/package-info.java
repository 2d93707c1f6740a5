/**
 * Iceberg's JDBC catalog, in PostgreSQL or SQLite. Start with {@code JdbcMetastore}; {@code
 * JdbcStore} commits to one table.
 */
package dev.thaw.internal.metastore.jdbc;
