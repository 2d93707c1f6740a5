package dev.thaw.cli.internal.command;

import dev.thaw.error.NotFoundException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.time.ParsedTime;
import dev.thaw.internal.operation.stream.ChangeFollower.Start;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.table.Table;
import java.math.BigInteger;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.TreeSet;

/** Resolves a command's REF argument to a snapshot. */
final class Ref {
  static final String HELP = "a snapshot id, tag, branch or timestamp.";

  private Ref() {}

  /** Tries the text as a snapshot id, then as a tag or branch, then as a timestamp. */
  static Start resolve(Table table, String text) {
    History history = TableAccess.handle(table).refresh().history();
    boolean isNumber = text.matches("-?\\d+") && new BigInteger(text).bitLength() < Long.SIZE;
    boolean isName = history.head(text) != null;
    if (isNumber && (!isName || history.find(Long.parseLong(text)) != null)) {
      return new Start(history.snapshot(Long.parseLong(text)).id(), null, null);
    } else if (isName) {
      return new Start(history.ref(text).id(), text, null);
    }
    ParsedTime parsed = ParsedTime.tryParse(text);
    if (parsed == null) {
      String refs =
          history.snapshots().isEmpty()
              ? "The table has no snapshots yet."
              : "The tags and branches are: " + new TreeSet<>(history.refs().keySet()) + ".";
      throw new NotFoundException(
          "'%s' is not a snapshot id, a timestamp such as '2024-01-15 11:30:00+08:00', or a tag"
                  .formatted(text)
              + " or branch. "
              + refs);
    }
    ZonedDateTime time = parsed.atZone(ZoneId.systemDefault());
    try {
      return new Start(history.asOf(time.toInstant().toEpochMilli()).id(), null, time.toInstant());
    } catch (NotFoundException e) {
      throw new NotFoundException(
          "'%s' was read as a timestamp in the zone %s. %s"
              .formatted(text, time.getZone(), e.getMessage()));
    }
  }
}
