/**
 * What a source or sink knows about its table: {@link Target} is the Iceberg table with its
 * options, and {@link Declaration} is its columns and key in Flink.
 */
package dev.thaw.flink.sql.internal.table;
