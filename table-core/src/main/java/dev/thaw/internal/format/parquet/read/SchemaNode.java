package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.internal.format.parquet.encoding.Physical;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FieldRepetitionType;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/**
 * A node of the schema tree, which the footer lists depth first.
 *
 * @param column null for a group
 */
record SchemaNode(
    SchemaElement element,
    int definition,
    List<SchemaNode> children,
    @Nullable StoredColumn column) {
  private static final int MAX_DEPTH = 500;

  /** Returns the root, and adds the primitive columns to {@code columns}. */
  static SchemaNode parse(List<SchemaElement> elements, List<StoredColumn> columns) {
    MalformedException.check(!elements.isEmpty(), "it has no schema");
    Iterator<SchemaElement> rest = elements.iterator();
    SchemaNode root = group(rest.next(), List.of(), 0, 0, rest, columns);
    MalformedException.check(!rest.hasNext(), "its schema has fields outside the root");
    return root;
  }

  private static SchemaNode group(
      SchemaElement group,
      List<String> path,
      int definition,
      int repetition,
      Iterator<SchemaElement> rest,
      List<StoredColumn> columns) {
    MalformedException.check(path.size() < MAX_DEPTH, "its schema is nested too deeply");
    List<SchemaNode> children = new ArrayList<>();
    for (int i = 0; i < group.getNum_children(); i++) {
      MalformedException.check(rest.hasNext(), "its schema ends too early");
      SchemaElement child = rest.next();
      MalformedException.check(
          child.isSetRepetition_type(), "a field is neither required, optional nor repeated");
      List<String> childPath = Stream.concat(path.stream(), Stream.of(child.getName())).toList();
      int childDefinition =
          definition + (child.getRepetition_type() == FieldRepetitionType.REQUIRED ? 0 : 1);
      int childRepetition =
          repetition + (child.getRepetition_type() == FieldRepetitionType.REPEATED ? 1 : 0);
      if (child.getNum_children() > 0 || !child.isSetType()) {
        children.add(group(child, childPath, childDefinition, childRepetition, rest, columns));
      } else {
        StoredColumn column =
            new StoredColumn(
                columns.size(),
                childPath,
                child,
                Physical.of(child),
                childDefinition,
                childRepetition);
        MalformedException.check(
            column.physical() == Physical.BYTE_ARRAY || column.width() > 0,
            "a fixed type has no length");
        columns.add(column);
        children.add(new SchemaNode(child, childDefinition, List.of(), column));
      }
    }
    return new SchemaNode(group, definition, children, null);
  }

  String name() {
    return element.getName();
  }

  /** Some writers store a missing id as -1. */
  static @Nullable Integer idOf(SchemaElement element) {
    return element.isSetField_id() && element.getField_id() >= 0 ? element.getField_id() : null;
  }

  boolean isRepeated() {
    return element.getRepetition_type() == FieldRepetitionType.REPEATED;
  }

  boolean isList() {
    return element.getConverted_type() == ConvertedType.LIST
        || (element.isSetLogicalType() && element.getLogicalType().isSetLIST());
  }

  boolean isMap() {
    return element.getConverted_type() == ConvertedType.MAP
        || element.getConverted_type() == ConvertedType.MAP_KEY_VALUE
        || (element.isSetLogicalType() && element.getLogicalType().isSetMAP());
  }

  SchemaNode repeatedChild() {
    MalformedException.check(
        children.size() == 1 && children.get(0).isRepeated(),
        "a list or map lacks its repeated field");
    return children.get(0);
  }
}
