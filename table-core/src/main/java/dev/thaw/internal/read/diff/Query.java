package dev.thaw.internal.read.diff;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/**
 * What a scan or diff returns.
 *
 * @param condition rows that fail it count as absent, in both snapshots
 * @param keyIds the fields that pair an old row with a new one; empty for none
 * @param beforeImages false to leave out {@code -U}, which lets an upsert be read without the rows
 *     it replaces
 */
public record Query(
    StructType columns, Condition condition, List<Integer> keyIds, boolean beforeImages)
    implements Serializable {
  public Query {
    keyIds = keyIds.stream().distinct().sorted().toList();
  }

  public static Query scan(StructType columns, Condition condition) {
    return new Query(columns, condition, List.of(), true);
  }

  /** Checks that a reader may pair rows by these columns, and returns their ids. */
  public static List<Integer> keyIdsOf(Schema schema, List<String> names) {
    List<Integer> ids = new ArrayList<>();
    for (String name : names) {
      Field field = schema.field(name);
      if (field.type().isNested()) {
        throw new InvalidInputException(
            "Column '"
                + name
                + "' has the nested type "
                + field.type()
                + " and cannot be part of a key. Choose primitive columns.");
      }
      ids.add(field.id());
    }
    return ids;
  }
}
