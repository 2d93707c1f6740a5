package dev.thaw.internal.snapshot.consumer;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * A point in a table's history.
 *
 * @param snapshotId null for the empty table
 * @param logMillis the time of its entry in the snapshot log, or -1. A rollback gives a snapshot a
 *     second entry, which is another position.
 */
public record Position(@Nullable Long snapshotId, long logMillis) implements Serializable {
  public static final Position EMPTY = new Position(null, -1);

  public boolean isAt(@Nullable Long id) {
    return id != null && id.equals(snapshotId);
  }
}
