/**
 * Runs a script with {@code --checkpoints}, so that each statement takes effect once, however often
 * the command is stopped. Start with {@code ResumedScript}.
 */
package dev.thaw.cli.internal.script;
