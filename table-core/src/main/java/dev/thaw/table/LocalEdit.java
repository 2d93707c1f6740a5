package dev.thaw.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.filter.Filter;
import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.operation.count.RowCommit;
import dev.thaw.internal.operation.edit.OverwriteScope;
import dev.thaw.internal.operation.edit.PreparedEdits;
import dev.thaw.internal.operation.edit.RowActions;
import dev.thaw.internal.operation.edit.RowEditor;
import dev.thaw.internal.operation.edit.Statement;
import dev.thaw.internal.operation.edit.StatementCommit;
import dev.thaw.internal.operation.edit.StatementKind;
import dev.thaw.internal.operation.edit.TableRead;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.flush.ChangeWriter;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Runs one statement of an {@link Edit} on the calling thread. */
final class LocalEdit {
  private static final int DELETE = 0;
  private static final int UPDATE = 1;
  private static final int INSERT = 2;

  private final TableHandle table;
  private final CommitTarget destination;
  private final TableMetadata metadata;
  private final WritePlan plan;
  private final Workspace workspace = Workspace.standard();

  LocalEdit(TableHandle table, CommitTarget destination, Map<String, String> overrides) {
    this.table = table;
    this.destination = destination;
    this.metadata = table.refresh();
    this.plan = WritePlan.of(table, metadata, overrides);
  }

  Schema schema() {
    return plan.schema();
  }

  Condition bind(Filter filter) {
    return Condition.bind(filter, schema());
  }

  Optional<Snapshot> overwrite(OverwriteScope replaced, Iterable<Row> rows) {
    return replace(StatementKind.OVERWRITE, replaced, rows);
  }

  Optional<Snapshot> replace(StatementKind kind, OverwriteScope replaced, Iterable<Row> rows) {
    Statement statement = statement(kind, List.of());
    try (ChangeWriter writer = new ChangeWriter(table.storage(), plan, workspace)) {
      rows.forEach(
          row ->
              writer.write(
                  ChangeKind.INSERT,
                  row,
                  (value, batch) -> JavaValues.appendRow(schema().struct(), batch, value)));
      return commit(statement, replaced, PreparedEdits.ofUpserts(writer.flush()));
    }
  }

  /**
   * Changes the rows that match, and then inserts.
   *
   * @param changes returns the changes to a row: each is a new row, or empty for a delete
   */
  Optional<Snapshot> change(
      StatementKind kind,
      Condition condition,
      Function<Row, List<Optional<Row>>> changes,
      Supplier<List<Row>> inserts) {
    StructType columns = schema().struct();
    StoredSnapshot snapshot = destination.parentIn(metadata);
    Long snapshotId = snapshot == null ? null : snapshot.id();
    Statement statement = statement(kind, List.of(new TableRead(snapshotId, columns, condition)));
    Map<Integer, Integer> all =
        IntStream.range(0, columns.size())
            .boxed()
            .collect(Collectors.toMap(i -> columns.field(i).id(), i -> i));
    RowActions actions =
        new RowActions(
            snapshotId,
            columns,
            List.of(
                new RowActions.Action(RowActions.Effect.DELETE, Map.of()),
                new RowActions.Action(RowActions.Effect.UPDATE, all),
                new RowActions.Action(RowActions.Effect.INSERT, all)));
    StructType located =
        new StructType(
            Stream.concat(
                    columns.fields().stream(),
                    Stream.of(MetadataColumns.FILE, MetadataColumns.POSITION))
                .toList());
    Batch given = Batch.empty(columns);
    try (RowEditor editor = new RowEditor(table, statement, actions, workspace);
        Cursor<Batch> scan =
            new Differ(table, metadata, workspace).scan(snapshot, located, condition)) {
      for (Batch batch = scan.next(); batch != null; batch = scan.next()) {
        for (int row = 0; row < batch.size(); row++) {
          String file = new String(((BytesVector) batch.column(columns.size())).copy(row), UTF_8);
          long position = ((LongVector) batch.column(columns.size() + 1)).get(row);
          for (Optional<Row> result : changes.apply(JavaValues.row(columns, batch, row))) {
            result.ifPresent(values -> hold(values, given));
            editor.change(file, position, result.isPresent() ? UPDATE : DELETE, given, 0);
          }
        }
      }
      for (Row row : inserts.get()) {
        hold(row, given);
        editor.insert(INSERT, given, 0);
      }
      return commit(statement, new OverwriteScope.Chosen(snapshotId), editor.finish());
    }
  }

  private Statement statement(StatementKind kind, List<TableRead> reads) {
    return new Statement(
        kind, UniqueIds.next(), metadata.lastSequenceNumber(), plan, destination, reads);
  }

  private void hold(Row row, Batch given) {
    given.clear();
    JavaValues.appendRow(schema().struct(), given, row);
  }

  private Optional<Snapshot> commit(
      Statement statement, OverwriteScope replaced, PreparedEdits edits) {
    RowCommit commit = new StatementCommit(table, statement, replaced, edits, workspace).commit();
    return Optional.ofNullable(commit.snapshot())
        .map(snapshot -> Snapshot.of(snapshot, commit.metadata().history()));
  }
}
