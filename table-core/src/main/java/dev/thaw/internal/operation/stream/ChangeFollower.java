package dev.thaw.internal.operation.stream;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Follows a table's changes in one lane, without Flink. For one thread. */
public final class ChangeFollower implements AutoCloseable {
  /**
   * A snapshot as a user named it.
   *
   * @param ref the tag or branch, if it was named by one
   * @param time the point in time, if it was named by one
   */
  public record Start(long snapshotId, @Nullable String ref, @Nullable Instant time) {}

  private static final long FRESH_MILLIS = 1_000;

  private final TableHandle table;
  private final StepPlanner planner;
  private final Query query;
  private final LaneReader reader;
  private Lane lane;
  private long refreshedMillis;

  /**
   * @param after null to begin with the current rows. If it names a branch, that branch is followed
   * @param columns the columns to read, or empty for all
   * @param key the columns that pair an old row with a new one, or empty for the primary key
   */
  public ChangeFollower(
      TableHandle opened, @Nullable Start after, List<String> columns, List<String> key) {
    opened.refresh();
    this.table = recallFor(after).in(opened);
    TableMetadata metadata = table.metadata();
    Schema schema = metadata.schema();
    String ref = after == null ? null : after.ref();
    this.planner =
        new StepPlanner(ref != null && metadata.history().isBranch(ref) ? ref : History.MAIN, null);
    ReadStart start = readStart(after, Recall.NOTHING.addTo(table, metadata), planner);
    this.query =
        new Query(
            columns.isEmpty() ? schema.struct() : Query.columnsOf(schema, columns),
            Condition.bind(Filter.all(), schema),
            key.isEmpty() ? schema.keyIds() : Query.keyIdsOf(schema, key),
            true);
    LaneLayout.Kind kind = query.keyIds().isEmpty() ? LaneLayout.Kind.ROWS : LaneLayout.Kind.KEYED;
    this.lane =
        start.lanes(LaneReader.layoutFor(metadata, planner.branch(), kind, 1, query)).get(0);
    this.reader = new LaneReader(table, query, schema.keyIds(), Workspace.standard());
  }

  private static Recall recallFor(@Nullable Start after) {
    if (after == null || after.ref() != null) {
      return Recall.NOTHING;
    }
    return after.time() == null
        ? Recall.ofSnapshots(after.snapshotId())
        : Recall.ofTimes(after.time().toEpochMilli());
  }

  private static ReadStart readStart(
      @Nullable Start after, TableMetadata metadata, StepPlanner planner) {
    History history = metadata.history();
    if (after == null) {
      return ReadStart.withCurrentRows(history, planner);
    }
    // A rollback makes a snapshot current a second time. Only a time tells which of them is meant.
    return after.time() == null
        ? ReadStart.after(history, planner, history.snapshot(after.snapshotId()))
        : ReadStart.atTime(
            metadata, planner, after.time().plusMillis(1).atZone(ZoneOffset.UTC), false);
  }

  public StructType columns() {
    return query.columns();
  }

  /** Emits the changes of the next step. Returns false if the table has no further commit yet. */
  public boolean readStep(BiConsumer<ChangeKind, Row> output) {
    if (lane.target() == null) {
      List<Position> next = nextPosition();
      if (next.isEmpty()) {
        return false;
      }
      lane = lane.toward(next.get(0));
    }
    reader.read(
        lane,
        (batch, snapshot) -> {
          for (int row = 0; row < batch.size(); row++) {
            output.accept(batch.kinds()[row], JavaValues.row(columns(), batch.rows(), row));
          }
        });
    lane = lane.arrived();
    return true;
  }

  /** While it is behind, a remote table is asked for its commits only now and then. */
  private List<Position> nextPosition() {
    TableMetadata known = table.metadata();
    long age = table.nowMillis() - refreshedMillis;
    if (table.reads().isRemote(known.location()) && age >= 0 && age < FRESH_MILLIS) {
      List<Position> next = planner.after(known, lane.position(), 1);
      if (!next.isEmpty()) {
        return next;
      }
    }
    TableMetadata newest = table.refresh();
    refreshedMillis = table.nowMillis();
    return planner.after(newest, lane.position(), 1);
  }

  @Override
  public void close() {
    reader.close();
  }
}
