package dev.thaw.flink.sql.internal.retraction;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.FatalFailures;
import java.io.IOException;
import java.io.Serializable;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.api.common.state.StateTtlConfig;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Finds late changes in an input of upserts, where ChangelogNormalize would hide from the table
 * that they are late. That operator retracts a key's last row for whatever arrives next. After a
 * filter, a join or a change of key, the table takes this for a delete of its newest row.
 *
 * <p>Such a change is skipped if the table would skip it and nothing else reads it. Otherwise it is
 * refused.
 */
@SuppressWarnings("NullAway.Init") // The operator calls open first.
public final class InputOrder implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Pattern ZERO = Pattern.compile("[0.]*|false");
  private static final Pattern NUMERAL = Pattern.compile("-?\\d+(\\.\\d+)?");

  /**
   * Where one of the table's sequences comes from.
   *
   * @param columns positions in the input, in the order in which they are compared
   * @param computed false if the query only copies them
   * @param followsColumns whether the sequence is sure not to fall while they rise
   * @param nullIsOldest false if a change without a value has no place in the order
   */
  public record Sequence(
      List<Integer> columns, boolean computed, boolean followsColumns, boolean nullIsOldest)
      implements Serializable {}

  private final RowType input;
  private final Sequence sequence;
  private final int sequenceWidth;
  // The sequence's columns, and then those whose change moves a row to another key of the table.
  private final int[] kept;
  private final boolean direct;
  private final StoredRows table;
  private final Duration stateTtl;
  private boolean skips;
  private transient RowDataSerializer serializer;
  private transient RowData.FieldGetter[] getters;
  // The kept columns of a key's newest change. Its kind is -U if a late change has come since.
  private transient ValueState<RowData> live;
  // The same for a deleted key, unless the table can be left to remember it.
  private transient ValueState<RowData> deleted;

  /**
   * @param tableKey the columns that the table's key comes from, apart from the input's own key
   * @param direct whether each change gets to the table, as the same kind of change
   */
  public InputOrder(
      RowType input,
      Sequence sequence,
      List<Integer> tableKey,
      boolean direct,
      StoredRows table,
      Duration stateTtl) {
    this.input = input;
    this.sequence = sequence;
    this.sequenceWidth = sequence.columns.size();
    this.kept =
        Stream.concat(sequence.columns.stream(), tableKey.stream()).mapToInt(i -> i).toArray();
    this.direct = direct;
    this.table = table;
    this.stateTtl = stateTtl;
  }

  /** Drops late changes instead of refusing them. Call it before the job is sent. */
  public void skipLateChanges() {
    skips = true;
  }

  boolean isDirect() {
    return direct;
  }

  /** Names its state. Two checks with one name judge alike, so the name has all of the sequence. */
  String name() {
    return "thaw-order %s %s computed=%s follows=%s null-is-oldest=%s direct=%s"
        .formatted(
            namesOf(sequenceWidth),
            namesOf(kept.length),
            sequence.computed,
            sequence.followsColumns,
            sequence.nullIsOldest,
            direct);
  }

  Duration deletesRetention() {
    return table.deletedKeysRetention();
  }

  private List<String> namesOf(int columns) {
    return Arrays.stream(kept, 0, columns).mapToObj(input.getFieldNames()::get).toList();
  }

  void open(KeyedStateStore store) {
    LogicalType[] types =
        Arrays.stream(kept)
            .mapToObj(i -> input.getTypeAt(i).copy(true))
            .toArray(LogicalType[]::new);
    if (!sequence.followsColumns) {
      throw refusal("The way in which it is computed hides whether a change is late.");
    }
    serializer = new RowDataSerializer(types);
    getters = new RowData.FieldGetter[types.length];
    Arrays.setAll(getters, i -> RowData.createFieldGetter(types[i], i));
    live = state(store, name(), stateTtl);
    deleted = state(store, name() + " deleted", deletesRetention());
  }

  private ValueState<RowData> state(KeyedStateStore store, String name, Duration ttl) {
    ValueStateDescriptor<RowData> state = new ValueStateDescriptor<>(name, serializer);
    if (!ttl.isZero()) {
      state.enableTimeToLive(StateTtlConfig.newBuilder(ttl).build());
    }
    return store.getState(state);
  }

  Arrival arrivalOf(RowData row) throws IOException {
    return new Arrival(row);
  }

  /** One change, and what the state knew of its key before it. */
  final class Arrival {
    private final boolean isUpsert;
    private final RowData change;
    private final @Nullable RowData last;
    // The key's newest change, whether the key is live or deleted.
    private final @Nullable RowData newest;
    private final boolean late;

    private Arrival(RowData row) throws IOException {
      isUpsert = RowDataUtil.isAccumulateMsg(row);
      change = keptOf(row);
      last = live.value();
      newest = last == null ? deleted.value() : last;
      late = newest != null && compare(change, newest) < 0;
    }

    /** A delete by a zero is never skipped, since Debezium puts that for an unknown value. */
    boolean isSkipped() {
      return skips
          && late
          && (isUpsert
              ? isOrdered(change)
              : hasSequence(change)
                  && !isZero(valueOf(change, firstDifference(change, requireNonNull(newest)))));
    }

    /** Records an upsert, or refuses it if it is late and would do harm. */
    void add() throws IOException {
      if (newest == null ? !hasSequence(change) : !isOrdered(change)) {
        return;
      }
      // Flink would retract the row under its old key by a late sequence value, or not at all.
      boolean leavesRow = last != null && (late || hadLateChange(last)) && movesRowOf(last);
      if (leavesRow || (late && (last == null || !direct))) {
        throw lateChange();
      } else if (!late) {
        live.update(change);
      } else {
        RowData marked = serializer.copy(last);
        marked.setRowKind(RowKind.UPDATE_BEFORE);
        live.update(marked);
      }
    }

    /** The same for a delete; see {@link UnseenDeletes.Outcome} for {@code corrected}. */
    void delete(boolean corrected) throws IOException {
      boolean afterLate = last != null && hadLateChange(last);
      int order = !hasSequence(change) ? 0 : last == null ? 1 : compare(change, last);
      if (!(corrected && direct) && (order < 0 || afterLate)) {
        throw lateChange();
      } else if (order < 0) {
        // The table skips it, but Flink has forgotten the key.
        add();
        return;
      }
      live.clear();
      // The table remembers only the sequence value that it gets, and only under its own key.
      boolean tableRemembers = direct && kept.length == sequenceWidth && (corrected || order == 0);
      RowData gone = order > 0 ? change : last;
      if (gone != null && !tableRemembers) {
        RowData earlier = last == null ? newest : deleted.value();
        deleted.update(earlier != null && compare(earlier, gone) > 0 ? earlier : gone);
      }
    }

    /** A null in a delete is only a value that it lacks. */
    private boolean movesRowOf(RowData earlier) {
      return IntStream.range(sequenceWidth, kept.length)
          .filter(i -> isUpsert || !change.isNullAt(i))
          .anyMatch(i -> !Objects.deepEquals(valueOf(change, i), valueOf(earlier, i)));
    }
  }

  private static boolean isZero(@Nullable Object value) {
    if (value instanceof byte[] bytes) {
      return Arrays.equals(bytes, new byte[bytes.length]);
    }
    return value instanceof TimestampData time
        ? time.getMillisecond() == 0
        : value != null && ZERO.matcher(value.toString()).matches();
  }

  private RowData keptOf(RowData row) {
    RowData copy = serializer.toBinaryRow(ProjectedRowData.from(kept).replaceRow(row)).copy();
    copy.setRowKind(RowKind.INSERT);
    return copy;
  }

  private boolean hasSequence(RowData change) {
    return IntStream.range(0, sequenceWidth).anyMatch(i -> !change.isNullAt(i));
  }

  private boolean isOrdered(RowData upsert) {
    return sequence.nullIsOldest || hasSequence(upsert);
  }

  private static boolean hadLateChange(RowData last) {
    return last.getRowKind() == RowKind.UPDATE_BEFORE;
  }

  private @Nullable Object valueOf(RowData change, int column) {
    return getters[column].getFieldOrNull(change);
  }

  private int compare(RowData left, RowData right) {
    int column = firstDifference(left, right);
    return compareValues(valueOf(left, column), valueOf(right, column));
  }

  /** The column that decides the order, which is the last if the others are equal. */
  private int firstDifference(RowData left, RowData right) {
    int column = 0;
    while (column < sequenceWidth - 1
        && compareValues(valueOf(left, column), valueOf(right, column)) == 0) {
      column++;
    }
    return column;
  }

  @SuppressWarnings("unchecked") // Both are values of one primitive column.
  private int compareValues(@Nullable Object left, @Nullable Object right) {
    if (left == null || right == null) {
      return Boolean.compare(left != null, right != null);
    } else if (sequence.computed && isNumeral(left) && isNumeral(right)) {
      // The query casts the text, and '9' must come before '10'.
      return new BigDecimal(left.toString()).compareTo(new BigDecimal(right.toString()));
    }
    return left instanceof byte[] bytes
        ? Arrays.compareUnsigned(bytes, (byte[]) right)
        : ((Comparable<Object>) left).compareTo(right);
  }

  private static boolean isNumeral(Object value) {
    return value instanceof StringData && NUMERAL.matcher(value.toString()).matches();
  }

  private RuntimeException lateChange() {
    return refusal(
        "By those columns, a change is older than an earlier one of its key, or is a delete with a"
            + " zero for an unknown value.");
  }

  private RuntimeException refusal(String cause) {
    return FatalFailures.forFlink(
        new InvalidInputException(
                ("Its sequence comes from the columns %s of an input of upserts. %s Flink takes"
                     + " such an input in order of arrival, so this query could lose the newer row."
                     + " First copy the input to a table with its key and a 'sequence.field', by a"
                     + " plain INSERT … SELECT, and then stream from that table.")
                    .formatted(namesOf(sequenceWidth), cause))
            .inTable(table.tableName()));
  }
}
