/**
 * The implementation of the command. Start in {@code command}, which uses {@code sql} to run
 * statements and {@code output} to print results.
 */
package dev.thaw.cli.internal;
