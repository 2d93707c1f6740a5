package dev.thaw.flink.sql.internal.alter;

import dev.thaw.error.InvalidInputException;
import dev.thaw.flink.common.internal.row.FlinkTypes;
import dev.thaw.flink.sql.internal.definition.TableEdit;
import dev.thaw.internal.operation.alter.ColumnPath;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.util.ArrayList;
import java.util.List;

/** Works out the steps from a column's type to the whole new one that {@code MODIFY} gives. */
final class TypeChange {
  private final TableEdit edit;
  private final List<String> added = new ArrayList<>();
  private final List<String> dropped = new ArrayList<>();

  private TypeChange(TableEdit edit) {
    this.edit = edit;
  }

  /** Fields are matched by name. */
  static void apply(TableEdit edit, String name, Field wanted) {
    TypeChange change = new TypeChange(edit);
    change.change(name, ColumnPath.of(edit.schema(), name).field(), wanted);
    if (!change.dropped.isEmpty() && !change.added.isEmpty()) {
      throw new InvalidInputException(
          "The new type of column '"
              + name
              + "' lacks "
              + change.dropped
              + " and adds "
              + change.added
              + ", which may be meant as a rename but would lose the values. To rename, run CALL"
              + " sys.alter_table('db.table', 'RENAME COLUMN "
              + change.dropped.get(0)
              + " TO new_name'). Otherwise add and drop in two statements.");
    }
  }

  static InvalidInputException cannotNarrow(String name, Type stored, String declared) {
    return new InvalidInputException(
        "Column '"
            + name
            + "' cannot change to "
            + declared
            + ": it is stored as "
            + stored
            + ", which Iceberg cannot narrow, and would keep its values. Use CAST where it is"
            + " read.");
  }

  private void change(String name, Field now, Field wanted) {
    if (now.required() != wanted.required()) {
      edit.draft().columns().setRequired(name, wanted.required());
    }
    if (wanted.doc() != null && !wanted.doc().equals(now.doc())) {
      edit.setComment(name, wanted.doc());
    }
    Type type = wanted.type();
    if (!type.isNested() || type.kind() != now.type().kind()) {
      // A uuid, say, shows as BINARY(16), which is then no change.
      if (!type.equals(
          FlinkTypes.toThaw(
                  name, FlinkTypes.toFlink(now.type()), TableMetadata.NEWEST_FORMAT_VERSION)
              .type())) {
        edit.draft().columns().widen(name, type);
      }
    } else if (type instanceof StructType struct) {
      changeFields(name, (StructType) now.type(), struct);
    } else {
      for (int i = 0; i < type.fields().size(); i++) {
        Field part = now.type().fields().get(i);
        change(name + "." + part.name(), part, type.fields().get(i));
      }
    }
  }

  private void changeFields(String name, StructType now, StructType wanted) {
    for (Field field : wanted.fields()) {
      int position = now.indexOf(field.name());
      if (position < 0) {
        added.add(edit.add(name, field));
      } else {
        change(name + "." + field.name(), now.field(position), field);
      }
    }
    for (String old : now.names()) {
      if (wanted.indexOf(old) < 0) {
        dropped.add(name + "." + old);
        edit.drop(name + "." + old);
      }
    }
    if (!((StructType) ColumnPath.of(edit.schema(), name).field().type())
        .names()
        .equals(wanted.names())) {
      for (int i = 0; i < wanted.size(); i++) {
        edit.move(name + "." + wanted.field(i).name(), i == 0 ? null : wanted.field(i - 1).name());
      }
    }
  }
}
