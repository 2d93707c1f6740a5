/**
 * The Flink operators of UPDATE, DELETE, MERGE and INSERT OVERWRITE, which {@code
 * setup.StatementSink} connects. Start with {@link StatementWriter}, whose subtasks send their
 * files to one {@link StatementCommitter}.
 */
package dev.thaw.flink.sink.internal.statement;
