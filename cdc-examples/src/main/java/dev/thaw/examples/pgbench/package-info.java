/**
 * Runs the PostgreSQL and Elasticsearch examples under load, and compares the rows in each system
 * at the end. Start with {@code PgbenchExample}.
 */
package dev.thaw.examples.pgbench;
