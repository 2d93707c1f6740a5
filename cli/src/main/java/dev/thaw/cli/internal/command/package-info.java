/**
 * The command line, with one class per subcommand. Start with {@code ThawCommand}, which lists them
 * and reports failures.
 */
package dev.thaw.cli.internal.command;
