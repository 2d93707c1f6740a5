package dev.thaw.flink.sql.internal.retraction;

import static java.util.Objects.requireNonNull;

import dev.thaw.catalog.TableLoader;
import dev.thaw.filter.Filter;
import dev.thaw.flink.common.internal.row.RowDataAppender;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Looks up what a sink's table holds under some keys, in the columns that the sink is given. */
public final class StoredRows implements Serializable {
  private static final long serialVersionUID = 1L;

  private final TableLoader loader;
  private final CommitTarget destination;
  private final Schema schema;
  private final StructType columns;
  private final RowDataAppender appender;
  private final int[] key;
  private final @Nullable Long startSnapshotId;
  private final Duration deletedKeysRetention;

  /** Records the snapshot that the job starts from. */
  public StoredRows(
      TableLoader loader,
      CommitTarget destination,
      Schema schema,
      RowType given,
      List<String> key) {
    this.loader = loader;
    this.destination = destination;
    this.schema = schema;
    this.columns = Query.columnsOf(schema, given.getFieldNames());
    this.appender = RowDataAppender.of(given, columns);
    this.key = key.stream().mapToInt(given::getFieldIndex).toArray();
    TableMetadata metadata = TableAccess.handle(loader.load()).metadata();
    this.deletedKeysRetention =
        Duration.ofMillis(
            Math.max(1, metadata.properties().get(TableProperty.DELETED_KEYS_RETENTION)));
    StoredSnapshot start = destination.parentIn(metadata);
    this.startSnapshotId =
        start == null || "0".equals(start.summary("total-records")) ? null : start.id();
  }

  /** False if the table was empty when the job was submitted. */
  public boolean hadRows() {
    return startSnapshotId != null;
  }

  Duration deletedKeysRetention() {
    return deletedKeysRetention;
  }

  public String tableName() {
    return loader.toString();
  }

  boolean lacksKey(RowData row) {
    for (int position : key) {
      if (row.isNullAt(position)) {
        return true;
      }
    }
    return false;
  }

  /** The row as the table would return it. */
  Row asStored(RowData row) {
    Batch batch = Batch.empty(columns);
    appender.append(row, batch);
    return JavaValues.row(columns, batch, 0);
  }

  List<Object> keyOf(Row row) {
    return Arrays.stream(key).mapToObj(position -> requireNonNull(row.get(position))).toList();
  }

  /**
   * By key, the rows that are committed now, or those that the job started from unless they have
   * expired.
   */
  Map<List<Object>, Row> find(List<Row> wanted, boolean atStart) {
    TableHandle table = TableAccess.handle(loader.load());
    TableMetadata metadata = table.metadata();
    StoredSnapshot snapshot =
        atStart
            ? metadata.history().snapshots().get(startSnapshotId)
            : destination.parentIn(metadata);
    Filter filter = Filter.all();
    for (int position : key) {
      filter =
          filter.and(
              Filter.in(
                  columns.field(position).name(),
                  wanted.stream().map(row -> row.get(position)).filter(Objects::nonNull).toList()));
    }
    Map<List<Object>, Row> found = new HashMap<>();
    try (Cursor<Batch> batches =
        new Differ(table, metadata, Workspace.standard())
            .scan(snapshot, columns, Condition.bind(filter, schema))) {
      for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
        for (int i = 0; i < batch.size(); i++) {
          Row row = JavaValues.row(columns, batch, i);
          found.put(keyOf(row), row);
        }
      }
    }
    return found;
  }
}
