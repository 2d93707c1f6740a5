package dev.thaw.flink.sink.internal.statement;

import static java.util.Objects.requireNonNull;

import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.edit.Statement;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.row.ChangeKind;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Writes the rows of an overwrite as the sink would. */
public final class ReplacingWriter extends StatementWriter {
  private static final long serialVersionUID = 1L;

  private final RowDataAppender appender;
  private transient @Nullable ChangeWriter writer;

  public ReplacingWriter(StatementSetup setup, RowDataAppender appender) {
    super(setup);
    this.appender = appender;
  }

  @Override
  ChangeWriter begin(Workspace workspace) {
    writer = new ChangeWriter(setup().loader().storage(), setup().statement().plan(), workspace);
    return writer;
  }

  @Override
  void write(RowData row) {
    requireNonNull(writer).write(ChangeKind.INSERT, row, appender::append);
  }

  @Override
  byte[] prepare() {
    return Statement.encodeUpserts(requireNonNull(writer).flush());
  }
}
