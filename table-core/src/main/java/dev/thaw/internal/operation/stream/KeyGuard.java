package dev.thaw.internal.operation.stream;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.read.diff.KeyCheck;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.read.diff.RepeatedKey;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Prevents a read that promises unique keys from emitting a snapshot in which a key has several
 * rows. Other engines can write such snapshots.
 *
 * @param keyIds empty if the read promises nothing
 */
record KeyGuard(
    TableHandle table,
    StepPlanner planner,
    Query query,
    List<Integer> keyIds,
    Workspace workspace) {
  private static final Logger LOG = LoggerFactory.getLogger(KeyGuard.class);
  private static final String WITHOUT_KEY =
      " Or read every row without a key: in SQL from `<table>$rows`, or with 'key-columns'='' where"
          + " no PRIMARY KEY is declared.";

  /**
   * Returns the lane with its planned step. If that step ends at a repeated key, it is extended to
   * a later snapshot that has none. Fails if there is no such snapshot.
   */
  Lane checked(Lane lane) {
    if (keyIds.isEmpty()) {
      return lane;
    }
    Lane planned = lane.reading();
    Lane step = explainedCheck(planned);
    return step.equals(planned) ? lane : lane.withReading(step);
  }

  private Lane explainedCheck(Lane lane) {
    try {
      return check(lane, LaneReader.metadataFor(lane, table));
    } catch (MissingFileException e) {
      // Expiry is the likely cause, and then the newest metadata gives a better message.
      return table.explained(() -> check(lane, table.refresh()));
    } catch (ThawException e) {
      throw e.inTable(table.name());
    }
  }

  private Lane check(Lane lane, TableMetadata metadata) {
    table.checkSameTable(lane.layout().tableUuid(), metadata);
    boolean keyed = lane.layout().kind() == LaneLayout.Kind.KEYED;
    RepeatedKey atStart =
        keyed && lane.steps() == 0 ? find(lane, metadata, Position.EMPTY, lane.position()) : null;
    if (atStart != null) {
      // Deleting one of its rows would look like deleting the key.
      throw refusal(atStart, "start the stream after that.");
    }
    RepeatedKey repeated = find(lane, metadata, lane.position(), requireNonNull(lane.target()));
    if (repeated == null) {
      return lane;
    } else if (keyed && lane.emitted() == 0) {
      return pastRepair(lane, repeated);
    }
    throw refusal(repeated, "read the table again from its start.");
  }

  private Lane pastRepair(Lane lane, RepeatedKey repeated) {
    TableMetadata metadata = table.refresh();
    List<Position> later =
        planner.after(metadata, requireNonNull(lane.target()), Integer.MAX_VALUE);
    // A running sink may have committed many times before the repair, so search with doubling
    // distances, and then by bisection.
    int broken = -1;
    int repaired = -1;
    for (RepeatedKey remaining = repeated; remaining != null; ) {
      broken = repaired;
      if (broken == later.size() - 1) {
        throw refusal(
            remaining.key().equals(repeated.key()) ? repeated : remaining,
            planner.endSnapshotId() == null
                ? "restore the job from its last checkpoint."
                : "end the stream after that.");
      }
      repaired = Math.min(2 * broken + 2, later.size() - 1);
      remaining = find(lane, metadata, lane.position(), later.get(repaired));
    }
    while (broken + 1 < repaired) {
      int middle = (broken + repaired) / 2;
      if (find(lane, metadata, lane.position(), later.get(middle)) == null) {
        repaired = middle;
      } else {
        broken = middle;
      }
    }
    LOG.warn(
        "Table {}: {}. Lane {} gives the changes up to snapshot {}, which has none, as one step.",
        table.name(),
        repeated.describe(),
        lane.index(),
        later.get(repaired).snapshotId());
    return lane.toward(later.get(repaired), lane.stride() + repaired + 1);
  }

  private @Nullable RepeatedKey find(
      Lane lane, TableMetadata metadata, Position from, Position to) {
    StoredSnapshot before = StepPlanner.snapshotAt(metadata.history(), from);
    StoredSnapshot after = StepPlanner.snapshotAt(metadata.history(), to);
    // Appends are divided by file, so each lane must check every key. A scan's lanes can share the
    // work, since a bounded job has no result unless all of them succeed.
    ReaderPartition share =
        lane.layout().kind() == LaneLayout.Kind.APPENDS
            ? ReaderPartition.whole()
            : new ReaderPartition.ByHash(lane.index(), lane.layout().laneCount(), keyIds);
    return new KeyCheck(table, metadata, query, keyIds, share, workspace).find(before, after);
  }

  private static InvalidInputException refusal(RepeatedKey repeated, String afterRepair) {
    return new InvalidInputException(
        repeated.describe()
            + ", so a query that relies on that key would give wrong rows. Leave one row for each"
            + " key (an INSERT by Thaw replaces all rows with its primary key), and "
            + afterRepair
            + WITHOUT_KEY);
  }
}
