/**
 * Compresses and decompresses Parquet pages. Start with {@code Compression} and {@code
 * Decompression}.
 */
package dev.thaw.internal.format.parquet.codec;
