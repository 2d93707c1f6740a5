/**
 * The Flink source for {@code 'connector'='filesystem'} tables. Start with {@code FileTables},
 * which installs it, and then {@code FileTableSource}.
 */
package dev.thaw.cli.internal.input.sql;
