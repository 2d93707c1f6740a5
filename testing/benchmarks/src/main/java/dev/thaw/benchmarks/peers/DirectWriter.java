package dev.thaw.benchmarks.peers;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.internal.write.flush.CommitContext;
import dev.thaw.internal.write.flush.TableView;
import dev.thaw.internal.write.flush.WriteCommit;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.StructType;
import java.nio.file.Path;
import java.util.Map;
import org.apache.flink.table.data.RowData;

/** Commits generated rows to a Thaw table as its sink would, at moments of the caller's choice. */
final class DirectWriter implements AutoCloseable {
  private final TableHandle table;
  private final ChangeWriter writer;
  private final CommitContext context;
  private final RowDataAppender appender;

  DirectWriter(Path warehouse) {
    table = open(warehouse);
    StructType columns = table.metadata().schema().struct();
    Workspace workspace = Workspace.standard();
    WritePlan plan = WritePlan.of(table, table.metadata(), Map.of());
    writer =
        new ChangeWriter(
            table.storage(), plan, workspace, new TableView(table, CommitTarget.MAIN, workspace));
    context = new CommitContext(table);
    appender = RowDataAppender.of(FlinkTypes.toFlink(columns), columns);
  }

  static TableHandle open(Path warehouse) {
    try (Catalog catalog = Catalog.open(warehouse)) {
      return TableAccess.handle(catalog.loader(new TableName("db", "orders")).load());
    }
  }

  void write(ChangeKind kind, RowData row) {
    writer.write(kind, row, appender::append);
  }

  void commit() {
    WriteCommit commit = new WriteCommit(context, CommitTarget.MAIN, writer.flush(), Map.of());
    commit.commit(commit);
  }

  @Override
  public void close() {
    try (context) {
      writer.close();
    }
  }
}
