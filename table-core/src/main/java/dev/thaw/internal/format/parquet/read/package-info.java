/**
 * Reads selected rows and columns of a Parquet file. Start with {@code ParquetReader}. Values flow
 * from {@code PageSource} through {@code ColumnReader} and a {@code FieldReader} to {@code
 * BatchCursor}.
 */
package dev.thaw.internal.format.parquet.read;
