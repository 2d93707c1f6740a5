package dev.thaw.internal.format.parquet.read;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a struct, or the entry of a map.
 *
 * @param levelColumn a column read only for its levels, where none of the members is stored
 */
record StructReader(
    List<RequestedField> members,
    @Nullable ColumnReader levelColumn,
    EnclosingList scope,
    int definition)
    implements FieldReader {
  @Override
  public Levels read(RowSelection rows, Vector target) {
    StructVector struct = (StructVector) target;
    Levels levels = levelColumn == null ? null : levelColumn.read(rows, null);
    for (int i = 0; i < members.size(); i++) {
      if (members.get(i) instanceof RequestedField.Stored stored) {
        levels = stored.reader().read(rows, struct.field(i));
      }
    }
    int start = struct.size();
    addSlots(requireNonNull(levels), struct);
    for (int i = 0; i < members.size(); i++) {
      members.get(i).complete(struct.field(i), struct, start, struct.size());
    }
    return levels;
  }

  private void addSlots(Levels levels, StructVector struct) {
    for (int entry = 0; entry < levels.count(); entry++) {
      if (scope.startsSlot(levels, entry)) {
        struct.endStruct();
        if (levels.definition(entry) < definition) {
          struct.markNull(struct.size() - 1);
        }
      }
    }
  }
}
