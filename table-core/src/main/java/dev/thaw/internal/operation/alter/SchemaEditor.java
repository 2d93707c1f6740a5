package dev.thaw.internal.operation.alter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.data.value.DefaultValues;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Changes a schema step by step, refusing what would lose or misread stored values. */
public final class SchemaEditor {
  private final boolean hasRows;
  private Schema schema;
  private int lastColumnId;

  /** {@code hasRows} covers every retained snapshot, since a rollback can make any current. */
  SchemaEditor(Schema schema, int lastColumnId, boolean hasRows) {
    this.schema = schema;
    this.lastColumnId = lastColumnId;
    this.hasRows = hasRows;
  }

  /** As edited so far. */
  public Schema schema() {
    return schema;
  }

  int lastColumnId() {
    return lastColumnId;
  }

  /**
   * Adds a last field to the table, or to a struct or to the structs of a list or map. Returns its
   * dotted name.
   */
  public String add(@Nullable String parentName, Field field) {
    ColumnPath parent = parentName == null ? null : changeable(parentName).members();
    String name = parent == null ? field.name() : parent.child(field).name();
    if (parent != null && !(parent.field().type() instanceof StructType)) {
      throw new InvalidInputException(
          "Column '%s' cannot be added, since '%s' is a %s. Only structs have fields."
              .formatted(name, parent.name(), parent.field().type()));
    } else if (field.required() && field.initialDefault() == null && hasRows) {
      throw new InvalidInputException(
          "Column '"
              + name
              + "' cannot be added as NOT NULL, since the rows that exist have no value for it. Let"
              + " it be null.");
    }
    checkFree(name);
    Field numbered = shifted(Schema.builder().column(field).build().columns().get(0), lastColumnId);
    DefaultValues.initial(numbered);
    DefaultValues.onWrite(numbered);
    editChildren(parent, fields -> fields.add(numbered));
    lastColumnId = Math.max(lastColumnId, Collections.max(ColumnPath.all(schema).keySet()));
    return name;
  }

  private static Field shifted(Field field, int by) {
    List<Field> children = field.type().fields().stream().map(child -> shifted(child, by)).toList();
    return field.withId(field.id() + by).withType(field.type().withFields(children));
  }

  public void drop(String name) {
    ColumnPath column = member(name, "dropped");
    checkOutsideKey(column, "be dropped");
    editChildren(
        column.parent(),
        fields -> {
          if (fields.size() == 1) {
            throw new InvalidInputException(
                "Column '"
                    + name
                    + "' cannot be dropped, since a table or struct needs at least one. Add another"
                    + " first, or drop the whole.");
          }
          fields.remove(column.field());
        });
  }

  public void rename(String name, String newName) {
    ColumnPath column = member(name, "renamed");
    ColumnPath parent = column.parent();
    if (newName.isEmpty()) {
      throw new InvalidInputException("Column '" + name + "' cannot have an empty name.");
    } else if (!newName.equals(column.field().name())) {
      checkFree(parent == null ? newName : parent.name() + "." + newName);
      replace(column, column.field().withName(newName));
    }
  }

  /** Puts a field behind a sibling, named in full or by its own name, or else first. */
  public void move(String name, @Nullable String after) {
    ColumnPath column = member(name, "moved");
    editChildren(
        column.parent(),
        fields -> {
          fields.remove(column.field());
          fields.add(after == null ? 0 : positionOf(after, fields, name) + 1, column.field());
        });
  }

  private int positionOf(String sibling, List<Field> fields, String moved) {
    int position = new StructType(fields).indexOf(sibling);
    position = position >= 0 ? position : fields.indexOf(ColumnPath.of(schema, sibling).field());
    if (position < 0) {
      throw new InvalidInputException(
          "Column '%s' cannot go after '%s'. Name another field of the same struct."
              .formatted(moved, sibling));
    }
    return position;
  }

  public void widen(String name, Type type) {
    if (!ColumnPath.of(schema, name).field().type().equals(type)) {
      ColumnPath column = changeable(name);
      replace(column, promoted(column, type));
    }
  }

  public void setRequired(String name, boolean required) {
    ColumnPath column = changeable(name);
    if (required && !column.field().required() && hasRows) {
      throw new InvalidInputException(
          "Column '"
              + name
              + "' cannot become NOT NULL, since its rows may hold nulls. Copy the rows into a new"
              + " table.");
    } else if (!required) {
      checkOutsideKey(column, "be null");
    }
    replace(column, column.field().withRequired(required));
  }

  public void setDoc(String name, @Nullable String doc) {
    ColumnPath column = member(name, "given a comment");
    replace(column, column.field().withDoc(doc));
  }

  /** With rows in the table, a key may only gain columns: any other change could repeat it. */
  public void setKey(List<String> names) {
    Schema keyed = schema.withKey(names);
    if (hasRows
        && keyed.hasKey()
        && !(schema.hasKey() && keyed.keyIds().containsAll(schema.keyIds()))) {
      throw new InvalidInputException(
          "The primary key cannot become "
              + names
              + ", since the rows that exist may repeat it. Copy the rows into a new table with"
              + " that key.");
    }
    schema = keyed;
  }

  private void checkOutsideKey(ColumnPath column, String change) {
    for (int id : schema.keyIds()) {
      if (schema.pathTo(id).contains(column.field())) {
        throw new InvalidInputException(
            "Column '%s' cannot %s, since the primary key needs it. Drop the key first."
                .formatted(column.name(), change));
      }
    }
  }

  private void checkFree(String name) {
    if (ColumnPath.all(schema).values().stream().anyMatch(path -> path.name().equals(name))) {
      throw new InvalidInputException("Column '" + name + "' exists already. Choose another name.");
    }
  }

  private ColumnPath changeable(String name) {
    ColumnPath column = ColumnPath.of(schema, name);
    if (column.isWithinMapKey()) {
      throw new InvalidInputException(
          "Column '"
              + name
              + "' belongs to a map's key, which Iceberg never changes. Add a new map, and fill it"
              + " with UPDATE.");
    }
    return column;
  }

  /** A column or a struct's field, as opposed to a part of a list or map. */
  private ColumnPath member(String name, String change) {
    ColumnPath column = changeable(name);
    ColumnPath parent = column.parent();
    if (parent != null && !(parent.field().type() instanceof StructType)) {
      throw new InvalidInputException(
          "'%s' is the content of a list or map, and cannot be %s. Name '%s' instead."
              .formatted(name, change, parent.name()));
    }
    return column;
  }

  private void replace(ColumnPath column, Field changed) {
    editChildren(column.parent(), fields -> fields.set(fields.indexOf(column.field()), changed));
  }

  private void editChildren(@Nullable ColumnPath parent, Consumer<List<Field>> edit) {
    List<Field> fields =
        new ArrayList<>(parent == null ? schema.columns() : parent.field().type().fields());
    edit.accept(fields);
    if (parent == null) {
      schema = new Schema(schema.id(), new StructType(fields), schema.keyIds());
    } else {
      replace(parent, parent.field().withType(parent.field().type().withFields(fields)));
    }
  }

  /** Allows only the changes of type that need no file rewritten. */
  private static Field promoted(ColumnPath column, Type type) {
    Field field = column.field();
    if (type.isNested() || !field.type().widensTo(type)) {
      throw new InvalidInputException(
          "Column '"
              + column.name()
              + "' cannot change from "
              + field.type()
              + " to "
              + type
              + ". "
              + (type.isNested() && type.kind() == field.type().kind()
                  ? "Change the fields inside it one by one."
                  : "Only int to long, float to double and more digits before a decimal's point"
                      + " keep every stored value. Add a new column, and fill it with UPDATE."));
    }
    return new Field(
        field.id(),
        field.name(),
        type,
        field.required(),
        field.doc(),
        widened(field, field.initialDefault()),
        widened(field, field.writeDefault()));
  }

  /** A default keeps its exact value: the float 0.1 is not the double 0.1. */
  private static @Nullable String widened(Field field, @Nullable String json) {
    return json != null && field.type().kind() == Type.Kind.FLOAT && Json.parse(json).isNumber()
        ? Double.toString(Float.parseFloat(json))
        : json;
  }
}
