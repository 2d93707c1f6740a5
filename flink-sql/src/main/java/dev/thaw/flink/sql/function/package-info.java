/**
 * SQL functions that users can register. {@link dev.thaw.flink.sql.function.InList} replaces an
 * {@code IN} with thousands of literals.
 */
package dev.thaw.flink.sql.function;
