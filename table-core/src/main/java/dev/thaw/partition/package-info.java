/** Iceberg's partition specs and transforms. Start with {@link PartitionSpec#parse}. */
package dev.thaw.partition;
