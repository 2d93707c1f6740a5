/**
 * Runs the same Flink SQL on Thaw, Iceberg's connector and Paimon, one JVM per measurement, and
 * checks every row that is read. Start with {@code Suite}, which lists the workloads.
 */
package dev.thaw.benchmarks.peers;
