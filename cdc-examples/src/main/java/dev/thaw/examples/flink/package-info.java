/**
 * Runs an example's SQL files in a Flink process that has only the jars of a real cluster. Start
 * with {@code FlinkProcess}.
 */
package dev.thaw.examples.flink;
