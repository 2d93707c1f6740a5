package dev.thaw.flink.sql.internal.retraction;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.ProjectedRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** The columns of a source of changes, and which of them are its key. */
public final class SourceColumns implements Serializable {
  private static final long serialVersionUID = 1L;

  private final RowType type;
  private final int[] key;
  private final int[] stored;
  private final RowData.FieldGetter[] getters;
  private transient @Nullable RowDataSerializer keys;
  private transient @Nullable RowDataSerializer values;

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

  /** A copy of the key, for use in a map. */
  RowData keyOf(RowData row) {
    if (keys == null) {
      keys = serializerOf(key);
    }
    return comparable(row, key, keys);
  }

  /** Whether a before-image has nothing but nulls outside its key. */
  boolean hasOnlyKey(RowData image) {
    return Arrays.stream(stored)
        .allMatch(column -> image.isNullAt(column) || ArrayUtils.contains(key, column));
  }

  boolean sameValues(RowData one, RowData other) {
    if (values == null) {
      values = serializerOf(stored);
    }
    return comparable(one, stored, values).equals(comparable(other, stored, values));
  }

  private RowDataSerializer serializerOf(int[] positions) {
    return new RowDataSerializer(
        Arrays.stream(positions).mapToObj(type::getTypeAt).toArray(LogicalType[]::new));
  }

  private static RowData comparable(RowData row, int[] positions, RowDataSerializer serializer) {
    RowData binary =
        serializer.toBinaryRow(ProjectedRowData.from(positions).replaceRow(row)).copy();
    binary.setRowKind(RowKind.INSERT);
    return binary;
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
