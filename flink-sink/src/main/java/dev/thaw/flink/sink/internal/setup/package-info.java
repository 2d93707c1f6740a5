/**
 * Declares and checks the write options. Start with {@link WriteOptions}; {@link WriteSettings}
 * interprets them.
 */
package dev.thaw.flink.sink.internal.setup;
