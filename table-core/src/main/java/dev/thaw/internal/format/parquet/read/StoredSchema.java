package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.format.AbsentColumns;
import dev.thaw.internal.format.NameMapping;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.parquet.format.SchemaElement;
import org.jspecify.annotations.Nullable;

/** Resolves the ids and the nesting of a file's fields. */
final class StoredSchema {
  private final Map<Integer, StoredColumn> columnsById = new HashMap<>();
  private final int columnCount;
  private final boolean hasIds;
  private final boolean positional;
  private final StoredField.Struct root;

  StoredSchema(List<SchemaElement> elements, NameMapping mapping, AbsentColumns absent) {
    List<StoredColumn> columns = new ArrayList<>();
    SchemaNode tree = SchemaNode.parse(elements, columns);
    columnCount = columns.size();
    hasIds = elements.stream().skip(1).anyMatch(element -> SchemaNode.idOf(element) != null);
    positional = !hasIds && mapping.children().isEmpty();
    root = struct(tree, absent.restrict(positional ? byPosition(tree) : mapping));
  }

  StoredField.Struct root() {
    return root;
  }

  int columnCount() {
    return columnCount;
  }

  /**
   * Whether the file has neither ids nor a name mapping. Top-level columns are then numbered from
   * 1, and nested fields have no ids.
   */
  boolean isPositional() {
    return positional;
  }

  @Nullable StoredColumn column(int fieldId) {
    return columnsById.get(fieldId);
  }

  private static NameMapping byPosition(SchemaNode root) {
    Map<String, NameMapping> columns = new HashMap<>();
    for (SchemaNode column : root.children()) {
      NameMapping twin = columns.put(column.name(), new NameMapping(columns.size() + 1, Map.of()));
      MalformedException.check(twin == null, "two columns have one name");
    }
    return new NameMapping(null, columns);
  }

  private @Nullable Integer idOf(SchemaNode node, NameMapping mapping) {
    return hasIds ? SchemaNode.idOf(node.element()) : mapping.fieldId();
  }

  private StoredField.Struct struct(SchemaNode group, NameMapping mapping) {
    List<StoredField.Member> members = new ArrayList<>();
    for (SchemaNode child : group.children()) {
      members.add(member(child, mapping.child(child.name())));
    }
    return new StoredField.Struct(group.definition(), members);
  }

  private StoredField.Member member(SchemaNode node, NameMapping mapping) {
    // A repeated field outside a list is itself a list that is never null.
    StoredField field =
        node.isRepeated()
            ? new StoredField.Repeated(
                node.definition() - 1, false, value(node, mapping.child("element")))
            : value(node, mapping);
    return new StoredField.Member(node.name(), idOf(node, mapping), field);
  }

  /** One value of the node, whether or not it repeats. */
  private StoredField value(SchemaNode node, NameMapping mapping) {
    StoredColumn column = node.column();
    if (column != null) {
      Integer id = idOf(node, mapping);
      if (id != null) {
        columnsById.putIfAbsent(id, column);
      }
      return new StoredField.Primitive(column);
    } else if (node.isList()) {
      SchemaNode repeated = node.repeatedChild();
      SchemaNode element = isElement(repeated, node) ? repeated : repeated.children().get(0);
      return new StoredField.Repeated(
          node.definition(), false, value(element, mapping.child("element")));
    } else if (node.isMap()) {
      return new StoredField.Repeated(
          node.definition(), true, entry(node.repeatedChild(), mapping));
    }
    return struct(node, mapping);
  }

  /** Parquet's rules for telling the old two-level lists from three-level ones. */
  private static boolean isElement(SchemaNode repeated, SchemaNode list) {
    return repeated.children().size() != 1
        || repeated.children().get(0).isRepeated()
        || repeated.name().equals("array")
        || repeated.name().equals(list.name() + "_tuple");
  }

  private StoredField entry(SchemaNode repeated, NameMapping mapping) {
    List<SchemaNode> parts = repeated.children();
    MalformedException.check(
        parts.size() == 1 || parts.size() == 2, "a map is not made of keys and values");
    List<StoredField.Member> members = new ArrayList<>();
    for (SchemaNode part : parts) {
      members.add(member(part, mapping.child(members.isEmpty() ? "key" : "value")));
    }
    return new StoredField.Struct(repeated.definition(), members);
  }
}
