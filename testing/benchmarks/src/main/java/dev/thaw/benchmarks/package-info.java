/**
 * Benchmarks, each run by the script of the same name in {@code testing/benchmarks}. {@code peers}
 * compares Thaw with other connectors, and {@code soak} looks for costs that grow over time.
 */
package dev.thaw.benchmarks;
