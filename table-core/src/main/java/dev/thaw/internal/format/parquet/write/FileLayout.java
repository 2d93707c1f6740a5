package dev.thaw.internal.format.parquet.write;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.ListVector;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.Physical;
import dev.thaw.schema.Field;
import dev.thaw.schema.ListType;
import dev.thaw.schema.MapType;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;

/** The Parquet schema of a file, and how a batch's vectors map to its columns. */
final class FileLayout {
  private final List<SchemaElement> elements = new ArrayList<>();
  private final List<WrittenColumn> columns = new ArrayList<>();
  private final List<Shredder.Child> roots;

  FileLayout(StructType type) {
    SchemaElement root = new SchemaElement("table");
    elements.add(root);
    roots = addChildren(root, type.fields(), storedPositions(type), List.of(), 0, 0);
  }

  List<SchemaElement> elements() {
    return elements;
  }

  List<WrittenColumn> columns() {
    return columns;
  }

  /** Passes the rows from {@code from} up to {@code to} to the column writers. */
  void write(Batch batch, int from, int to, List<ChunkWriter> chunks) {
    for (Shredder.Child root : roots) {
      Vector vector = batch.column(root.position());
      if (vector.size() < to) {
        throw new IllegalArgumentException(
            "Column " + root.position() + " is shorter than its batch");
      } else if (root.shredder() instanceof Shredder.Primitive flat) {
        chunks.get(flat.column()).writeFlat(vector, from, to);
      } else {
        root.shredder().write(vector, NestedEntries.ofRows(from, to), chunks);
      }
    }
  }

  /**
   * Fields of type unknown are omitted. If no other field remains, one is kept as a column of
   * nulls: Parquet has no empty groups, and the struct's own nulls must be stored in some column.
   */
  private static List<Integer> storedPositions(StructType struct) {
    if (struct.size() == 0) {
      throw new InvalidInputException(
          "Parquet cannot store a struct without fields. Add a field to it.");
    }
    List<Integer> known =
        IntStream.range(0, struct.size())
            .filter(i -> struct.field(i).type().kind() != Type.Kind.UNKNOWN)
            .boxed()
            .toList();
    return known.isEmpty() ? List.of(0) : known;
  }

  private List<Shredder.Child> addChildren(
      SchemaElement group,
      List<Field> fields,
      List<Integer> positions,
      List<String> path,
      int definition,
      int repetition) {
    group.setNum_children(positions.size());
    List<Shredder.Child> children = new ArrayList<>();
    for (int position : positions) {
      children.add(
          new Shredder.Child(position, add(fields.get(position), path, definition, repetition)));
    }
    return children;
  }

  private Shredder add(Field field, List<String> parentPath, int parentDefinition, int repetition) {
    SchemaElement element = SchemaElements.of(field);
    elements.add(element);
    List<String> path = append(parentPath, field.name());
    int definition = parentDefinition + (field.required() ? 0 : 1);
    if (field.type() instanceof StructType struct) {
      return new Shredder.Struct(
          field,
          addChildren(
              element, struct.fields(), storedPositions(struct), path, definition, repetition));
    } else if (field.type() instanceof ListType list) {
      List<Shredder.Child> entry =
          addRepeated(
              "list", List.of(named("element", list.element())), path, definition, repetition);
      return new Shredder.Repeated(field, repetition + 1, entry.get(0).shredder());
    } else if (field.type() instanceof MapType map) {
      List<Field> pair = List.of(named("key", map.key()), named("value", map.value()));
      List<Shredder.Child> entry = addRepeated("key_value", pair, path, definition, repetition);
      return new Shredder.Repeated(
          field, repetition + 1, new Shredder.Struct(field.withRequired(true), entry));
    }
    Physical physical = Physical.of(element);
    columns.add(
        new WrittenColumn(field, path, physical, physical.width(element), definition, repetition));
    return new Shredder.Primitive(field, columns.size() - 1);
  }

  private List<Shredder.Child> addRepeated(
      String name, List<Field> fields, List<String> path, int definition, int repetition) {
    SchemaElement group = new SchemaElement(name).setRepetition_type(FieldRepetitionType.REPEATED);
    elements.add(group);
    List<Integer> all = IntStream.range(0, fields.size()).boxed().toList();
    return addChildren(group, fields, all, append(path, name), definition + 1, repetition + 1);
  }

  private static Field named(String name, Field field) {
    return new Field(field.id(), name, field.type(), field.required(), null, null, null);
  }

  private static List<String> append(List<String> path, String name) {
    return Stream.concat(path.stream(), Stream.of(name)).toList();
  }

  /** Flattens a nested vector into the levels and values of its primitive columns. */
  private sealed interface Shredder {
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
}
