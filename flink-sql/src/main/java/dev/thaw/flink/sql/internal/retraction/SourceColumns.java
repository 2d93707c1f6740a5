package dev.thaw.flink.sql.internal.retraction;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** The columns of a source of changes, and which of them are its key. */
public final class SourceColumns implements Serializable {
  private static final long serialVersionUID = 1L;

  private final RowType type;
  private final int[] key;
  private final int[] stored;
  private final RowData.FieldGetter[] getters;

  /**
   * @param key empty if it is not known
   * @param stored all but the metadata columns, which describe an event and not its row
   */
  public SourceColumns(RowType type, List<String> key, List<String> stored) {
    this.type = type;
    this.key = key.stream().mapToInt(type::getFieldIndex).toArray();
    this.stored = stored.stream().mapToInt(type::getFieldIndex).filter(i -> i >= 0).toArray();
    this.getters = new RowData.FieldGetter[type.getFieldCount()];
    Arrays.setAll(getters, i -> RowData.createFieldGetter(type.getTypeAt(i).copy(true), i));
  }

  public boolean hasKey() {
    return key.length > 0;
  }

  RowType type() {
    return type;
  }

  int[] key() {
    return key;
  }

  /** The stored columns that this row has values for. A before-image may leave some out. */
  int[] givenIn(RowData row) {
    return Arrays.stream(stored).filter(position -> !row.isNullAt(position)).toArray();
  }

  /** False if the key is not known. */
  boolean sameKey(RowData one, RowData other) {
    for (int position : key) {
      RowData.FieldGetter getter = getters[position];
      if (!Objects.deepEquals(getter.getFieldOrNull(one), getter.getFieldOrNull(other))) {
        return false;
      }
    }
    return hasKey();
  }
}
