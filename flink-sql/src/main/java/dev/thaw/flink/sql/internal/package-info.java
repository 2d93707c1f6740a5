/**
 * The SQL layer. A statement passes through these packages in order:
 *
 * <ol>
 *   <li>{@code catalog} answers Flink's look-ups and DDL, with {@code definition} to convert
 *       schemas and {@code alter} for {@code ALTER TABLE}.
 *   <li>{@code connector} finds the table, checks its hints with {@code option}, and describes it
 *       with the types in {@code table}.
 *   <li>{@code source} and {@code sink} negotiate with the planner, and then build the operators of
 *       flink-source and flink-sink. {@code filter} converts pushed-down conditions, and {@code
 *       list} long IN lists.
 *   <li>{@code retraction} has the operators that keep deletes and key changes right before a keyed
 *       table.
 * </ol>
 *
 * <p>{@code procedure} runs {@code CALL}, and {@code merge} turns MERGE INTO into a query. {@code
 * syntax} tokenizes the SQL that Thaw parses itself. What relies on the planner's internals is in
 * {@code planner}.
 */
package dev.thaw.flink.sql.internal;
