package dev.thaw.internal.operation.stream;

import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.time.Duration;
import java.util.List;

/**
 * How far a lane is behind its table.
 *
 * @param snapshots those that it has yet to finish
 * @param oldestUnreadMillis when the first of them became current
 */
public record Lag(int snapshots, long oldestUnreadMillis) {
  public static final Lag NONE = new Lag(0, 0);

  public static Lag of(TableMetadata metadata, StepPlanner planner, Lane lane) {
    Position target = lane.target();
    List<Position> later =
        planner.after(metadata, target == null ? lane.position() : target, Integer.MAX_VALUE);
    Position oldest = target != null ? target : later.isEmpty() ? null : later.get(0);
    if (oldest == null) {
      return NONE;
    }
    StoredSnapshot snapshot = StepPlanner.snapshotAt(metadata.history(), oldest);
    // A rollback counts from its entry in the log, however old its snapshot is.
    return new Lag(
        later.size() + (target == null ? 0 : 1),
        snapshot == null
            ? metadata.lastUpdatedMillis()
            : Math.max(oldest.logMillis(), snapshot.timestampMillis()));
  }

  public long secondsAt(long nowMillis) {
    return snapshots == 0
        ? 0
        : Math.max(0, Duration.ofMillis(nowMillis - oldestUnreadMillis).toSeconds());
  }
}
