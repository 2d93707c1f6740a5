/**
 * Upserts random keys into a year of day partitions without Flink, and reports what writing and
 * maintenance cost once they are steady. Start with {@code Main}.
 */
package dev.thaw.benchmarks.partitions;
