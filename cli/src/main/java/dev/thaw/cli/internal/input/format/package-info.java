/**
 * Parses CSV, JSON and change events into rows. Start with {@code InputFormat}, which opens a file
 * with the parser for its format.
 */
package dev.thaw.cli.internal.input.format;
