/**
 * Makes 10,000 commits without Flink, and checks that file counts, metadata and times stay level.
 * Start with {@code Soak}.
 */
package dev.thaw.benchmarks.soak;
