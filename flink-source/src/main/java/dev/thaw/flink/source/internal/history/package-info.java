/**
 * The bounded source behind {@code t$changes} and the metadata tables such as {@code t$files}.
 * Start with {@link SplittableRead}, which says what to read; {@link PartSource} runs it in Flink.
 */
package dev.thaw.flink.source.internal.history;
