/**
 * Plans filtered scans of a table with very many files, with Thaw and with Iceberg's library. Only
 * the table's metadata exists. Start with {@code Main}.
 */
package dev.thaw.benchmarks.planning;
