package dev.thaw.internal.operation.edit;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.write.files.WritePlan;
import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;

/** Which of a table's rows give way to a statement's new ones. */
public sealed interface OverwriteScope extends Serializable {
  /**
   * Those that an UPDATE, DELETE or MERGE has chosen in this snapshot, which is null before the
   * first.
   */
  record Chosen(@Nullable Long snapshotId) implements OverwriteScope {}

  /**
   * Those that pass a condition when the statement commits.
   *
   * @param newRowsMustPass whether a new row that does not pass is refused
   */
  record Passing(Condition condition, boolean newRowsMustPass) implements OverwriteScope {
    public Passing(Condition condition) {
      this(condition, false);
    }
  }

  /**
   * Those in the partitions that the new rows are in.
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

  /** Only those whose key a new row has. */
  record SameKeys() implements OverwriteScope {}
}
