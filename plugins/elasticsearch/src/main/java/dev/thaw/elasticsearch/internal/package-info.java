/**
 * The Flink SQL sink {@code 'connector'='elasticsearch'}, which keeps an index equal to a
 * changelog. {@code ElasticsearchFactory} is the entry point, and {@code BulkWriter} holds the
 * guarantees.
 */
package dev.thaw.elasticsearch.internal;
