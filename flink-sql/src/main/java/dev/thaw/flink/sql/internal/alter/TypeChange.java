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

/** Applies {@code MODIFY}, which gives a column's whole new type, as a series of schema edits. */
record TypeChange(TableEdit edit, List<String> added, List<String> dropped) {

  /** Fields are matched by name. */
  static void apply(TableEdit edit, String name, Field wanted) {
    TypeChange change = new TypeChange(edit, new ArrayList<>(), new ArrayList<>());
    change.change(name, ColumnPath.of(edit.schema(), name).field(), wanted);
    if (!change.dropped.isEmpty() && !change.added.isEmpty()) {
      throw new InvalidInputException(
          "The new type of column '%s' lacks %s and adds %s, which may be meant as a rename but"
                  .formatted(name, change.dropped, change.added)
              + " would lose the values. To rename, run CALL sys.alter_table('db.table', 'RENAME"
              + " COLUMN "
              + change.dropped.get(0)
              + " TO new_name'). Otherwise add and drop in two statements.");
    }
  }

  static InvalidInputException cannotNarrow(String name, Type stored, String declared) {
    return new InvalidInputException(
        "Column '%s' cannot change to %s: it is stored as %s, which Iceberg cannot narrow,"
                .formatted(name, declared, stored)
            + " and would keep its values. Use CAST where it is read.");
  }

  /** The type that results from converting a stored type to Flink's and back. */
  static Type throughFlink(String name, Type stored) {
    return FlinkTypes.toThaw(name, FlinkTypes.toFlink(stored), TableMetadata.NEWEST_FORMAT_VERSION)
        .type();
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
      // Flink shows a uuid as BINARY(16), for example, so declaring that type changes nothing.
      if (!type.equals(throughFlink(name, now.type()))) {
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
