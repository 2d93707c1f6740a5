package dev.thaw.internal.format.parquet.read;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads a struct, or the entry of a map.
 *
 * @param witness a column read only for its levels, where none of the members is stored
 */
record StructReader(
    List<Member> members, @Nullable ColumnReader witness, EnclosingList scope, int definition)
    implements FieldReader {
  @Override
  public Levels read(Selection step, Vector target) {
    StructVector struct = (StructVector) target;
    Levels levels = witness == null ? null : witness.read(step, null);
    for (int i = 0; i < members.size(); i++) {
      if (members.get(i) instanceof Member.Stored stored) {
        levels = stored.reader().read(step, struct.field(i));
      }
    }
    int start = struct.size();
    addSlots(requireNonNull(levels), struct);
    for (int i = 0; i < members.size(); i++) {
      members.get(i).settle(struct.field(i), struct, start, struct.size());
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
