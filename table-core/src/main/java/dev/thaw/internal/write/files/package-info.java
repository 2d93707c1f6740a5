/**
 * Writes data and delete files, and describes those that wait for their commit. Start with {@code
 * PartitionedWriter}, which feeds a {@code RollingWriter} per partition.
 */
package dev.thaw.internal.write.files;
