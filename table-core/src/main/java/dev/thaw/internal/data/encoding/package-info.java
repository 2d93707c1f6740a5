/**
 * Keys and rows as bytes, and the hashes, maps and filters over keys. Start with {@code KeyCodec}.
 * File names and Flink state depend on it, {@code KeyHash} and {@code RowCodec}, so their output
 * must not change.
 */
package dev.thaw.internal.data.encoding;
