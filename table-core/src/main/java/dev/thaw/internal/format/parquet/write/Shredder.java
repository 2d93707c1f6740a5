package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.schema.Field;
import java.util.List;

/** Flattens a nested vector into the levels and values of its primitive columns. */
sealed interface Shredder {
  void write(Vector vector, NestedEntries entries, List<ChunkWriter> chunks);

  /** The shredder of the field at a position of its struct. */
  record Child(int position, Shredder shredder) {}

  record Primitive(Field field, int column) implements Shredder {
    @Override
    public void write(Vector vector, NestedEntries entries, List<ChunkWriter> chunks) {
      chunks.get(column).writeNested(vector, entries.into(field, vector));
    }
  }

  record Struct(Field field, List<Child> children) implements Shredder {
    @Override
    public void write(Vector vector, NestedEntries entries, List<ChunkWriter> chunks) {
      NestedEntries inner = entries.into(field, vector);
      for (Child child : children) {
        child.shredder().write(((StructVector) vector).field(child.position()), inner, chunks);
      }
    }
  }

  record Repeated(Field field, int repetition, Shredder element) implements Shredder {
    @Override
    public void write(Vector vector, NestedEntries entries, List<ChunkWriter> chunks) {
      ListVector lists = (ListVector) vector;
      element.write(
          lists.elements(), entries.into(field, vector).intoElements(lists, repetition), chunks);
    }
  }
}
