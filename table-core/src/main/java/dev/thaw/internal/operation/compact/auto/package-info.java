/**
 * Decides what a running sink compacts, and when. Start with {@link AutoCompactor}; {@link
 * SizeTiers} chooses the files to merge.
 */
package dev.thaw.internal.operation.compact.auto;
