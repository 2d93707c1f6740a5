/**
 * Parses the long list of literals in a call of {@code inlist}. The function and filter push-down
 * both use {@link dev.thaw.flink.sql.internal.list.LiteralList}, so they agree on the values.
 */
package dev.thaw.flink.sql.internal.list;
