package dev.thaw.internal.format.parquet.write;

import org.apache.parquet.format.ColumnChunk;

/**
 * What the end of the file still has to say about a column chunk.
 *
 * @param columnIndex serialized; empty if the chunk has none
 * @param offsetIndex serialized
 */
record WrittenChunk(ColumnChunk chunk, byte[] columnIndex, byte[] offsetIndex) {}
