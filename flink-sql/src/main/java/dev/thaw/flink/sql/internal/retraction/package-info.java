/**
 * Operators that take the place of Flink's own before a keyed table. Flink's assume that the job
 * has written every row of the table and that no update changes a key, and lose deletes otherwise.
 * {@link dev.thaw.flink.sql.internal.planner.UpdatingInput} puts them in; start reading there.
 */
package dev.thaw.flink.sql.internal.retraction;
