/**
 * Implements Flink's catalog interface: databases, {@code CREATE}, {@code ALTER} and {@code DROP
 * TABLE}, and the look-up of tables and procedures. Start with {@link ThawCatalog}.
 */
package dev.thaw.flink.sql.internal.catalog;
