package dev.thaw.internal.snapshot.consumer;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A point in a table's history.
 *
 * @param snapshotId null for no rows at all
 * @param logMillis when the snapshot became current, which tells its turns apart if a rollback gave
 *     it several
 */
public record Position(@Nullable Long snapshotId, long logMillis) implements Serializable {
  public static final Position EMPTY = new Position(null, -1);

  public boolean isAt(@Nullable Long id) {
    return id != null && id.equals(snapshotId);
  }
}
