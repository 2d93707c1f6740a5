package dev.thaw.cli.internal.command;

import dev.thaw.cli.internal.rewrite.TimeText;
import dev.thaw.error.NotFoundException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.table.Scan;
import dev.thaw.table.Table;
import java.math.BigInteger;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot as a user named it.
 *
 * @param name the tag or branch, if it was named by one
 * @param time the moment, if it was named by one
 */
record Ref(long snapshotId, @Nullable String name, @Nullable Instant time) {
  static final String HELP = "a snapshot id, tag, branch or timestamp.";

  /** A snapshot id wins over a tag or branch of that name, and those over a timestamp. */
  static Ref resolve(Table table, String text) {
    History history = TableAccess.handle(table).refresh().history();
    boolean isNumber = text.matches("-?\\d+") && new BigInteger(text).bitLength() < Long.SIZE;
    boolean isName = history.head(text) != null;
    if (isNumber && (!isName || history.find(Long.parseLong(text)) != null)) {
      return new Ref(history.snapshot(Long.parseLong(text)).id(), null, null);
    } else if (isName) {
      return new Ref(history.ref(text).id(), text, null);
    }
    ZonedDateTime time = TimeText.read(text, ZoneId.systemDefault());
    if (time == null) {
      throw new NotFoundException(
          "'"
              + text
              + "' is not a snapshot id, a timestamp such as '2024-01-15 11:30:00+08:00', or a tag"
              + " or branch. "
              + (history.snapshots().isEmpty()
                  ? "The table has no snapshots yet."
                  : "The tags and branches are: " + new TreeSet<>(history.refs().keySet()) + "."));
    }
    try {
      return new Ref(history.asOf(time.toInstant().toEpochMilli()).id(), null, time.toInstant());
    } catch (NotFoundException e) {
      throw new NotFoundException(
          "'"
              + text
              + "' was read as a timestamp in the zone "
              + time.getZone()
              + ". "
              + e.getMessage());
    }
  }

  Scan scan(Table table) {
    return name == null ? table.newScan(snapshotId) : table.newScan(name);
  }

  /** The branch that a stream from here follows. */
  String branchIn(History history) {
    StoredRef ref = name == null ? null : history.refs().get(name);
    return name != null && ref != null && ref.isBranch() ? name : History.MAIN;
  }

  /** A rollback makes a snapshot current twice, and only a time tells which turn is meant. */
  ReadStart startAfter(History history, StepPlanner route) {
    return time == null
        ? ReadStart.after(history, route, history.snapshot(snapshotId))
        : ReadStart.atTime(history, route, time.toEpochMilli() + 1);
  }
}
