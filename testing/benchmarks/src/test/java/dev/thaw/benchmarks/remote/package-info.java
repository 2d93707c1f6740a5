/**
 * Times commits, scans and a consumer on a simulated object store, with requests one by one and
 * side by side. It needs no Flink. Start with {@code Main}.
 */
package dev.thaw.benchmarks.remote;
