/**
 * The {@code thaw} command. {@code Thaw} has the main method, and the command line is defined in
 * {@code internal.command}.
 */
package dev.thaw.cli;
