/**
 * Writes Parquet files with statistics, page indexes and bloom filters. Start with {@code
 * ParquetWriter}. Values flow from {@code FileLayout} through {@code ChunkWriter} and {@code
 * ChunkPages} to {@code FooterBuilder}.
 */
package dev.thaw.internal.format.parquet.write;
