/**
 * Turns changes into the files of a flush, and commits those. Start with {@code ChangeWriter},
 * which sorts them in an {@code UpsertBuffer}. For position deletes and merge engines it looks the
 * keys up ({@code PartWriter}), and {@code WriteCommit} then checks that what it found still holds.
 */
package dev.thaw.internal.write.flush;
