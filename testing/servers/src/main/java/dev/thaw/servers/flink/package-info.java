/**
 * Runs a Flink cluster and its SQL client as separate processes, which a test can kill. Start with
 * {@code FlinkCluster}.
 */
package dev.thaw.servers.flink;
