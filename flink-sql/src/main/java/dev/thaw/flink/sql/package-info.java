/**
 * The two factories that Flink finds: one for a catalog of {@code 'type'='thaw'}, and one for a
 * table with {@code 'connector'='thaw'}. The package {@code internal} has a map of the code behind
 * them.
 */
package dev.thaw.flink.sql;
