package dev.thaw.internal.snapshot.files;

import dev.thaw.error.NotFoundException;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Chooses the columns to read or write. */
public final class Projections {
  private Projections() {}

  /** Keeps only these fields and the structs that contain them. */
  public static StructType only(StructType struct, Collection<Integer> fieldIds) {
    List<Field> kept = new ArrayList<>();
    for (Field field : struct.fields()) {
      if (fieldIds.contains(field.id())) {
        kept.add(field);
      } else if (field.type() instanceof StructType child && only(child, fieldIds).size() > 0) {
        kept.add(field.withType(only(child, fieldIds)));
      }
    }
    return new StructType(kept);
  }

  /** The columns, followed by those of these fields that they lack, even dropped fields. */
  public static StructType plus(StructType columns, Collection<Integer> fieldIds, Layout layout) {
    List<Field> fields = new ArrayList<>(columns.fields());
    for (int id : fieldIds) {
      if (Leaf.find(new StructType(fields), id) == null) {
        Schema owner =
            layout
                .schemaWith(id)
                .orElseThrow(
                    () ->
                        new NotFoundException(
                            "Field id "
                                + id
                                + " is needed to match rows, but no schema of the table has it"
                                + " outside a list or map. Restore the schema that had it."));
        fields.add(optional(only(owner.struct(), List.of(id)).field(0)));
      }
    }
    return new StructType(fields);
  }

  /** Files written after a field was dropped lack it, even if it was required. */
  private static Field optional(Field field) {
    Type type =
        field.type() instanceof StructType struct
            ? new StructType(struct.fields().stream().map(Projections::optional).toList())
            : field.type();
    return field.withType(type).withRequired(false);
  }

  /** The sorted ids of primitive fields outside lists and maps, except of type unknown. */
  public static List<Integer> primitiveIds(StructType struct) {
    List<Integer> ids = new ArrayList<>();
    for (Field field : struct.fields()) {
      if (field.type() instanceof StructType child) {
        ids.addAll(primitiveIds(child));
      } else if (!field.type().isNested() && !field.type().equals(Types.UNKNOWN)) {
        ids.add(field.id());
      }
    }
    return ids.stream().distinct().sorted().toList();
  }
}
