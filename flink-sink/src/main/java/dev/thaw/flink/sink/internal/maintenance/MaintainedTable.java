package dev.thaw.flink.sink.internal.maintenance;

import dev.thaw.catalog.TableLoader;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.internal.operation.compact.auto.SinkJob;

/**
 * What maintenance needs to know of the table and of the job that writes to it.
 *
 * @param compacts false for staged snapshots: they are on no branch, so cannot be compacted yet
 */
public record MaintainedTable(
    TableLoader loader, SinkJob job, OptionValues options, boolean compacts) {}
