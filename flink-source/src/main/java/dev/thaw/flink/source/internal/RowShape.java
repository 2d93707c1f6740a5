package dev.thaw.flink.source.internal;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.common.internal.row.RowDataViews;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The rows that the source emits: columns of the table, and then metadata columns. */
public record RowShape(
    StructType columns, List<String> metadataColumns, RowType type, RowDataViews views)
    implements Serializable {
  public static final String SNAPSHOT_ID = "_commit_snapshot_id";
  public static final String TIMESTAMP = "_commit_timestamp";

  private static final Map<String, LogicalType> METADATA_TYPES =
      Map.of(SNAPSHOT_ID, new BigIntType(false), TIMESTAMP, new LocalZonedTimestampType(false, 3));

  /** {@code declared} gives the Flink types of these columns; null for the table's own types. */
  public static RowShape of(Schema schema, List<String> names, @Nullable RowType declared) {
    int count = names.size();
    while (count > 0
        && METADATA_TYPES.containsKey(names.get(count - 1))
        && schema.struct().indexOf(names.get(count - 1)) < 0) {
      count--;
    }
    StructType columns = Query.columnsOrMetadataOf(schema, names.subList(0, count));
    List<RowType.RowField> fields =
        new ArrayList<>(
            declared == null
                ? FlinkTypes.toFlink(columns).getFields()
                : declared.getFields().subList(0, count));
    RowDataViews views = RowDataViews.of(columns, new RowType(fields));
    for (String name : names.subList(count, names.size())) {
      LogicalType type = requireNonNull(METADATA_TYPES.get(name));
      if (declared != null && !declared.getTypeAt(fields.size()).is(type.getTypeRoot())) {
        throw new InvalidInputException(
            "Metadata column '%s' is declared as %s. Declare it as %s."
                .formatted(name, declared.getTypeAt(fields.size()), type.copy(true)));
      }
      fields.add(new RowType.RowField(name, type));
    }
    return new RowShape(
        columns,
        List.copyOf(names.subList(count, names.size())),
        declared == null ? new RowType(false, fields) : declared,
        views);
  }

  public boolean hasMetadata() {
    return !metadataColumns.isEmpty();
  }

  /** The rows of a batch, as inserts of this snapshot. */
  public IntFunction<RowData> over(Batch batch, @Nullable StoredSnapshot snapshot) {
    return withMetadata(views.over(batch), snapshot);
  }

  private IntFunction<RowData> withMetadata(
      IntFunction<RowData> rows, @Nullable StoredSnapshot snapshot) {
    if (!hasMetadata()) {
      return rows;
    }
    // A step has no snapshot only if the table was replaced by an empty one.
    long id = snapshot == null ? -1 : snapshot.id();
    TimestampData time =
        TimestampData.fromEpochMillis(snapshot == null ? 0 : snapshot.timestampMillis());
    RowData metadata =
        GenericRowData.of(
            metadataColumns.stream()
                .map(name -> name.equals(SNAPSHOT_ID) ? (Object) id : time)
                .toArray());
    return index -> new JoinedRowData(rows.apply(index), metadata);
  }

  /** The rows of a batch of changes that lead to this snapshot. */
  public IntFunction<RowData> over(
      ChangeBatch changes, @Nullable StoredSnapshot snapshot, boolean keyOnlyDeletes) {
    IntFunction<RowData> rows =
        withMetadata(
            views.over(
                changes.rows(), row -> keyOnlyDeletes && changes.kinds()[row] == ChangeKind.DELETE),
            snapshot);
    return index -> {
      RowData row = rows.apply(index);
      row.setRowKind(
          switch (changes.kinds()[index]) {
            case INSERT -> RowKind.INSERT;
            case UPDATE_BEFORE -> RowKind.UPDATE_BEFORE;
            case UPDATE_AFTER -> RowKind.UPDATE_AFTER;
            case DELETE -> RowKind.DELETE;
          });
      return row;
    };
  }
}
