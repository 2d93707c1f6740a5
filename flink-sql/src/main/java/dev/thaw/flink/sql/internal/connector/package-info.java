/**
 * Finds the table behind a name or a {@code 'connector'='thaw'} declaration, and makes its source
 * or sink. Start with {@link TableFactory}.
 */
package dev.thaw.flink.sql.internal.connector;
