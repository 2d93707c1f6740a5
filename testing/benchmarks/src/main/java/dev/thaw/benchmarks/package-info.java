/**
 * Benchmarks, each run by the script of the same name in {@code testing/benchmarks}. {@code peers}
 * compares Thaw with other connectors, {@code soak} looks for costs that grow over time, {@code
 * remote} times an object store's round trips, {@code planning} plans scans of a million files, and
 * {@code partitions} upserts into a year of day partitions. {@code remote} is among the test
 * sources.
 */
package dev.thaw.benchmarks;
