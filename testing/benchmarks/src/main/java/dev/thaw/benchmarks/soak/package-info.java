/**
 * Makes over two weeks of commits without Flink, and checks that file counts, metadata and times
 * stay level. Start with {@code Soak}.
 */
package dev.thaw.benchmarks.soak;
