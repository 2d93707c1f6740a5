/**
 * Prints rows as a table, JSON or Debezium events, and controls the terminal. Start with {@code
 * Format}, which creates a {@code Printer}.
 */
package dev.thaw.cli.internal.output;
