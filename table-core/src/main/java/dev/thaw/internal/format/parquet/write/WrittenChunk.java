package dev.thaw.internal.format.parquet.write;

import org.apache.parquet.format.ColumnChunk;

/**
 * The metadata of a written column chunk, kept until the end of the file is written.
 *
 * @param columnIndex serialized; empty if the chunk has none
 * @param offsetIndex serialized
 */
record WrittenChunk(ColumnChunk chunk, byte[] columnIndex, byte[] offsetIndex) {}
