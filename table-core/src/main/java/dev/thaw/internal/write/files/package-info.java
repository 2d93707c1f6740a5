/**
 * Writes data and delete files, and commits a flush. Start with {@code ChangeWriter}, whose rows
 * pass through {@code UpsertBuffer}, {@code PartitionedWriter} and {@code RollingWriter}. {@code
 * WriteCommit} commits the result.
 */
package dev.thaw.internal.write.files;
