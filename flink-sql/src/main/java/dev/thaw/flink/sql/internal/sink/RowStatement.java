package dev.thaw.flink.sql.internal.sink;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.flink.sink.internal.statement.ChangeColumns;
import dev.thaw.flink.sql.internal.planner.ChangedTable;
import dev.thaw.flink.sql.internal.planner.RowLocationColumns;
import dev.thaw.flink.sql.internal.planner.StatementScans;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.operation.edit.RowActions;
import dev.thaw.internal.operation.edit.StatementKind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.connector.RowLevelModificationScanContext;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelDelete;
import org.apache.flink.table.connector.sink.abilities.SupportsRowLevelUpdate;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * An UPDATE or DELETE that runs as a job. Flink sends only the values that it sets, and each row's
 * file and position.
 */
record RowStatement(
    StatementKind kind, Target unhinted, List<Column> updated, List<Column> locationColumns)
    implements SupportsRowLevelUpdate.RowLevelUpdateInfo,
        SupportsRowLevelDelete.RowLevelDeleteInfo {
  static RowStatement of(
      StatementKind kind,
      Target unhinted,
      ResolvedSchema declared,
      List<Column> updated,
      @Nullable RowLevelModificationScanContext scan) {
    ChangedTable.take();
    if (scan == null) {
      throw new UnsupportedFeatureException(
          "This " + kind + " cannot run from a stored plan. Submit the statement itself.");
    }
    for (Column column : updated) {
      if (!column.isPhysical()) {
        throw new InvalidInputException(
            "Column '" + column.getName() + "' is not stored, so it cannot be set. Leave it out.");
      }
    }
    return new RowStatement(kind, unhinted, updated, RowLocationColumns.of(declared, kind));
  }

  @Override
  public Optional<List<Column>> requiredColumns() {
    return Optional.of(Stream.concat(updated.stream(), locationColumns.stream()).toList());
  }

  DataStreamSink<?> build(DataStream<RowData> input) {
    RowType given = (RowType) ResolvedSchema.of(updated).toPhysicalRowDataType().getLogicalType();
    List<String> names = given.getFieldNames();
    RowActions.Effect effect =
        kind == StatementKind.UPDATE ? RowActions.Effect.UPDATE : RowActions.Effect.DELETE;
    return new RowChanges(
            kind,
            StatementScans.locating(input, unhinted),
            List.of(new RowChanges.Step(effect, names)))
        .build(input, new ChangeColumns(given, false));
  }
}
