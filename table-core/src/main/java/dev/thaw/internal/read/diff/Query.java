package dev.thaw.internal.read.diff;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * What a scan or diff returns. The static methods look up columns by name.
 *
 * @param condition rows that fail it count as absent, in both snapshots
 * @param keyIds the fields that pair an old row with a new one; empty for none
 * @param beforeImages false to omit {@code -U}, so that an upsert can be read without reading the
 *     rows that it replaces
 * @param keyOnlyDeletes true if, without before-images, a {@code -D} may hold only its key, and
 *     that key may have had no row
 */
public record Query(
    StructType columns,
    Condition condition,
    List<Integer> keyIds,
    boolean beforeImages,
    boolean keyOnlyDeletes)
    implements Serializable {
  public Query {
    keyIds = keyIds.stream().distinct().sorted().toList();
  }

  public Query(
      StructType columns, Condition condition, List<Integer> keyIds, boolean beforeImages) {
    this(columns, condition, keyIds, beforeImages, false);
  }

  public static Query scan(StructType columns, Condition condition) {
    return new Query(columns, condition, List.of(), true);
  }

  /** The same query with another condition. */
  public Query where(Condition other) {
    return new Query(columns, other, keyIds, beforeImages, keyOnlyDeletes);
  }

  /** The same query with other columns. */
  public Query select(StructType other) {
    return new Query(other, condition, keyIds, beforeImages, keyOnlyDeletes);
  }

  /** The named top-level columns, in the order given. */
  public static StructType columnsOf(Schema schema, List<String> names) {
    return new StructType(names.stream().map(name -> column(schema, name)).toList());
  }

  /** Like {@link #columnsOf}, but a name that the table lacks may be a metadata column's. */
  public static StructType columnsOrMetadataOf(Schema schema, List<String> names) {
    return new StructType(names.stream().map(name -> columnOrMetadata(schema, name)).toList());
  }

  private static Field columnOrMetadata(Schema schema, String name) {
    return MetadataColumns.ALL.stream()
        .filter(field -> field.name().equals(name) && schema.struct().indexOf(name) < 0)
        .findFirst()
        .orElseGet(() -> column(schema, name));
  }

  private static Field column(Schema schema, String name) {
    Field field = schema.field(name);
    if (!schema.columns().contains(field)) {
      throw new InvalidInputException(
          "'" + name + "' is a field inside a struct. Select the whole column.");
    }
    return field;
  }

  /** The ids of the named key columns. Fails if one is nested. */
  public static List<Integer> keyIdsOf(Schema schema, List<String> names) {
    List<Integer> ids = new ArrayList<>();
    for (String name : names) {
      Field field = schema.field(name);
      if (field.type().isNested()) {
        throw new InvalidInputException(
            "Column '%s' has the nested type %s and cannot be part of a key. Choose primitive columns."
                .formatted(name, field.type()));
      }
      ids.add(field.id());
    }
    return ids;
  }
}
