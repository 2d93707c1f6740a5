package dev.thaw.internal.operation.edit;

import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an UPDATE, DELETE or MERGE may do to a row.
 *
 * @param snapshotId the snapshot whose rows it chooses; null before the first
 * @param given the values that come with each row
 */
public record RowActions(@Nullable Long snapshotId, StructType given, List<Action> actions)
    implements Serializable {
  public enum Effect {
    DELETE,
    UPDATE,
    INSERT
  }

  /**
   * {@code sources} has, by the id of each column that it sets, the position of the given value.
   */
  public record Action(Effect effect, Map<Integer, Integer> sources) implements Serializable {
    public Action {
      sources = Map.copyOf(sources);
    }
  }

  public RowActions {
    actions = List.copyOf(actions);
  }
}
