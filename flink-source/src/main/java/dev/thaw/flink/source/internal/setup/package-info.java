/**
 * Declares and checks the read options, and turns them into a source when the job is built. Start
 * with {@link SourceRequest}.
 */
package dev.thaw.flink.source.internal.setup;
