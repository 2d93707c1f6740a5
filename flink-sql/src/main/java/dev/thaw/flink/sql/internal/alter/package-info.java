/**
 * Applies {@code ALTER TABLE} to a table. Start with {@code Alterations} for Flink's own syntax, or
 * {@code AlterClauses} for the clauses that {@code sys.alter_table} takes as text.
 */
package dev.thaw.flink.sql.internal.alter;
