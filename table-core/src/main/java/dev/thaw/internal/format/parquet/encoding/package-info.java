/**
 * Parquet's encodings of values and levels, and the byte-level helpers that its reader and writer
 * share. Start with {@code ValueDecoder}.
 */
package dev.thaw.internal.format.parquet.encoding;
