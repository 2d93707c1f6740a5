/**
 * Converts SQL conditions to core's filters. Start with {@link
 * dev.thaw.flink.sql.internal.filter.FilterConverter}, which converts the expressions that Flink
 * pushes down. {@link dev.thaw.flink.sql.internal.filter.WhereParser} parses a condition that an
 * option or procedure argument gives as text.
 */
package dev.thaw.flink.sql.internal.filter;
