/**
 * The metadata tables, which list a table's snapshots, files and partitions as rows. Start with
 * {@code MetadataTable}.
 */
package dev.thaw.internal.read.inspect;
