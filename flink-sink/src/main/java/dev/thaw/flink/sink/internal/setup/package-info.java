/**
 * Declares and checks the write options. Start with {@link WriteOptions}; {@link WriteSettings}
 * interprets them. {@link StatementSink} builds a batch statement from them.
 */
package dev.thaw.flink.sink.internal.setup;
