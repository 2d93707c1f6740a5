package dev.thaw.flink.source.internal.history;

import dev.thaw.flink.common.internal.row.RowDataViews;
import dev.thaw.flink.source.internal.RowShape;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.operation.stream.ChangeStep;
import dev.thaw.internal.operation.stream.ChangeStepReader;
import dev.thaw.internal.operation.stream.LaneReader;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.ChangeKind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

/**
 * The changes of some commits as plain rows: the table's columns, and then {@link #ADDED_COLUMNS}.
 *
 * @param widerCondition restored parts may count the rows that pass this, and are then read with it
 */
public record ChangesRead(
    List<ChangeStep> steps,
    Query query,
    Condition widerCondition,
    RowType columns,
    RowDataViews views)
    implements SplittableRead {
  public static final List<RowType.RowField> ADDED_COLUMNS =
      List.of(
          new RowType.RowField("_change_type", new VarCharType(false, VarCharType.MAX_LENGTH)),
          new RowType.RowField("_change_ordinal", new IntType(false)),
          new RowType.RowField(RowShape.SNAPSHOT_ID, new BigIntType(false)));

  public ChangesRead(List<ChangeStep> steps, Query query, RowType columns) {
    this(steps, query, query.condition(), columns, RowDataViews.of(query.columns(), columns));
  }

  public ChangesRead where(Condition condition, Condition wider) {
    return new ChangesRead(
        steps, query.where(condition), wider, columns, RowDataViews.of(query.columns(), columns));
  }

  @Override
  public RowType type() {
    return new RowType(
        false, Stream.concat(columns.getFields().stream(), ADDED_COLUMNS.stream()).toList());
  }

  @Override
  public long fingerprint() {
    return fingerprintOf(query);
  }

  @Override
  public Set<Long> fingerprints() {
    return Set.copyOf(List.of(fingerprint(), fingerprintOf(query.where(widerCondition))));
  }

  private long fingerprintOf(Query counted) {
    // Spelled out, since stored state must not depend on the names in a record's toString.
    String format = "ChangeStep[ordinal=%s, fromId=%s, toId=%s]";
    List<String> texts =
        steps.stream()
            .map(step -> format.formatted(step.ordinal(), step.fromId(), step.toId()))
            .toList();
    return SplittableRead.fingerprintOf(texts, LaneReader.hashOf(counted));
  }

  @Override
  public List<Part> parts(TableHandle table, int readers) {
    long fingerprint = fingerprint();
    List<Part> parts = new ArrayList<>();
    for (ChangeStep step : steps) {
      int shares = step.shares(table.metadata().history(), readers);
      IntStream.range(0, shares)
          .forEach(share -> parts.add(new Part(fingerprint, step.ordinal(), share, shares, 0)));
    }
    return parts;
  }

  @Override
  public Function<Part, Cursor<List<RowData>>> opener(TableHandle table, Workspace workspace) {
    long fingerprint = fingerprint();
    ChangeStepReader exact = new ChangeStepReader(table, table.metadata(), steps, query, workspace);
    ChangeStepReader wider =
        new ChangeStepReader(
            table, table.metadata(), steps, query.where(widerCondition), workspace);
    return part -> {
      ChangeStepReader reader = part.fingerprint() == fingerprint ? exact : wider;
      ChangeStep step = steps.get(part.item());
      Map<ChangeKind, RowData> added = new EnumMap<>(ChangeKind.class);
      for (ChangeKind kind : ChangeKind.values()) {
        added.put(
            kind,
            GenericRowData.of(
                StringData.fromString(kind.name()),
                step.ordinal(),
                Objects.requireNonNullElse(step.toId(), -1L)));
      }
      return reader
          .read(part.item(), part.share(), part.shares())
          .map(
              changes -> {
                IntFunction<RowData> rows = views.over(changes.rows());
                return IntStream.range(0, changes.size())
                    .<RowData>mapToObj(
                        row -> new JoinedRowData(rows.apply(row), added.get(changes.kinds()[row])))
                    .toList();
              });
    };
  }
}
