/**
 * Reads and writes Parquet directly to and from vectors. Parquet's own library supplies only the
 * footer and page header structures. Start with {@code read.ParquetReader} and {@code
 * write.ParquetWriter}.
 */
package dev.thaw.internal.format.parquet;
