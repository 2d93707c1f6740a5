/**
 * Connects manifest entries to file formats. Start with {@code TableFiles}, which opens a table's
 * files; {@code FileFormat} is the list of formats.
 */
package dev.thaw.internal.snapshot.files;
