/**
 * MERGE INTO, which Flink cannot plan. {@link MergeParser} parses it, and {@link MergeQuery} turns
 * it into a join whose rows a sink applies. Start with {@link MergeStatement}.
 */
package dev.thaw.flink.sql.internal.merge;
