/**
 * Decides in which order files are read, so that an older row never replaces a newer one. Start
 * with {@code FileOrder}.
 */
package dev.thaw.cli.internal.input.order;
