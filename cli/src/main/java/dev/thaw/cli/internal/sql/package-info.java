/**
 * Runs SQL statements on embedded Flink. Start with {@code SqlSession}, which rewrites a statement,
 * chooses its runtime mode and starts it.
 */
package dev.thaw.cli.internal.sql;
