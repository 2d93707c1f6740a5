package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.MalformedException;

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
