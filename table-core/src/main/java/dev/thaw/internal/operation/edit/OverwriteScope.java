package dev.thaw.internal.operation.edit;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.write.files.WritePlan;
import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Which of a table's rows a statement replaces. */
public sealed interface OverwriteScope extends Serializable {
  /**
   * The rows that an UPDATE, DELETE or MERGE chose in a snapshot, which is null for a new table.
   */
  record Chosen(@Nullable Long snapshotId) implements OverwriteScope {}

  /**
   * The rows that match a condition when the statement commits.
   *
   * @param newRowsMustPass whether a new row that does not match is refused
   */
  record Passing(Condition condition, boolean newRowsMustPass) implements OverwriteScope {
    public Passing(Condition condition) {
      this(condition, false);
    }
  }

  /**
   * The rows of every partition that gets new rows.
   *
   * @param zone the time zone in which the user sees hours, days, months and years
   */
  record Partitions(ZoneId zone) implements OverwriteScope {
    /**
     * Fails before any row is written if the table's time partitions do not line up with the zone.
     */
    public static Partitions checked(WritePlan plan, ZoneId zone) {
      new ZoneCheck(plan, zone).checkOffsetsFrom(Instant.now());
      return new Partitions(zone);
    }
  }

  /** Only the rows that have the key of a new row. */
  record SameKeys() implements OverwriteScope {}
}
