/**
 * Converts between Flink's types and rows and core's. Start with {@code RowDataAppender} for
 * writing, {@code RowDataViews} for reading and {@code FlinkTypes} for types.
 */
package dev.thaw.flink.common.internal.row;
