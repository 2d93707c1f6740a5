package dev.thaw.internal.format.parquet.read;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads a requested field that the file stores. See also {@link PrimitiveReader}. */
interface FieldReader {
  /** Appends the field's slots for the selected rows. Returns the levels of one of its columns. */
  Levels read(RowSelection rows, Vector target);

  /** Appends a null for every slot. Only the column's levels are read. */
  record NullReader(ColumnReader column, EnclosingList scope) implements FieldReader {
    @Override
    public Levels read(RowSelection rows, Vector target) {
      Levels levels = column.read(rows, null);
      for (int entry = 0; entry < levels.count(); entry++) {
        if (scope.startsSlot(levels, entry)) {
          target.appendNull();
        }
      }
      return levels;
    }
  }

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

  /** Reads a list, or a map as a list of entries. */
  record ListReader(RequestedField.Stored element, EnclosingList scope, StoredField.Repeated stored)
      implements FieldReader {
    @Override
    public Levels read(RowSelection rows, Vector target) {
      ListVector lists = (ListVector) target;
      int firstElement = lists.elements().size();
      int endElement = firstElement;
      Levels levels = element.reader().read(rows, lists.elements());
      EnclosingList inside = scope.inside(stored);
      for (int entry = 0; entry < levels.count(); ) {
        int first = entry;
        int length = 0;
        do {
          length += inside.startsSlot(levels, entry++) ? 1 : 0;
        } while (entry < levels.count() && levels.repetition(entry) > scope.repetition());
        int definition = levels.definition(first);
        MalformedException.check(
            definition > stored.definition() || entry == first + 1,
            "a null or empty list has elements");
        if (scope.startsSlot(levels, first)) {
          lists.endList(length);
          endElement += length;
          if (definition < stored.definition()) {
            lists.markNull(lists.size() - 1);
          }
        }
      }
      element.complete(lists.elements(), null, firstElement, endElement);
      return levels;
    }
  }
}
