package dev.thaw.flink.sql.internal.connector;

import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.ScanTableSource;

/**
 * A table that fails when it is planned. If its factory failed instead, Flink's error would show
 * the options, which hold a secret.
 */
public record RefusedTable(RuntimeException failure) implements ScanTableSource, DynamicTableSink {

  @Override
  public ChangelogMode getChangelogMode() {
    throw failure;
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    throw failure;
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanTableSource.ScanContext context) {
    throw failure;
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
    throw failure;
  }

  @Override
  public RefusedTable copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    throw failure;
  }
}
