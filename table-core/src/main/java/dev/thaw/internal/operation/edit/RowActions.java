package dev.thaw.internal.operation.edit;

import dev.thaw.schema.StructType;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What an UPDATE, DELETE or MERGE may do to a row.
 *
 * @param snapshotId the snapshot whose rows it changes; null for a table without one
 * @param given the columns of the new values that arrive with each change
 */
public record RowActions(@Nullable Long snapshotId, StructType given, List<Action> actions)
    implements Serializable {
  public enum Effect {
    DELETE,
    UPDATE,
    INSERT
  }

  /** {@code sources} maps the id of each column that is set to its index in {@code given}. */
  public record Action(Effect effect, Map<Integer, Integer> sources) implements Serializable {
    public Action {
      sources = Map.copyOf(sources);
    }
  }

  public RowActions {
    actions = List.copyOf(actions);
  }
}
