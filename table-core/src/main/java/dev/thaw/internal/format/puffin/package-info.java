/**
 * Reads and writes the deletion vectors of format version 3, which are stored in Puffin files.
 * Start with {@code DeletionVectors}.
 */
package dev.thaw.internal.format.puffin;
