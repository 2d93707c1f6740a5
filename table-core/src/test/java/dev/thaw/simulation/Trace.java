package dev.thaw.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** What happened in one run, in order. Two runs of a seed have the same. */
final class Trace {
  /** What a run has met, to show that it reaches the cases that it is meant to. */
  enum Event {
    CALL,
    FAILED_CALL,
    LOST_REPLY,
    LATE_CALL,
    HANG,
    CRASH,
    ZOMBIE,
    COMMIT,
    UNKNOWN_OUTCOME,
    FLUSH,
    FLUSH_SKIPPED,
    STATEMENT,
    ROLLBACK,
    COMPACTION,
    CONVERSION,
    EXPIRY,
    ARCHIVE_READ,
    ORPHAN_REMOVAL,
    OWN_ORPHAN_REMOVAL,
    STEP,
    STEP_RESUMED,
    RESYNC,
    MODE_SWITCH,
    INDEX_DAMAGED,
    LOOKUP
  }

  private record Line(String who, Event event, String what, Object subject) {
    @Override
    public String toString() {
      return who + " " + event + " " + what + " " + subject;
    }
  }

  private static final int MAX_LINES = 300_000;

  private final List<Line> lines = new ArrayList<>();

  void add(String who, Event event, String what, Object subject) {
    lines.add(new Line(who, event, what, subject));
    if (lines.size() == MAX_LINES) {
      throw new AssertionError("The run makes no progress");
    }
  }

  List<String> lines() {
    return lines.stream().map(Line::toString).toList();
  }

  void countInto(Map<Event, Long> counts) {
    lines.forEach(line -> counts.merge(line.event(), 1L, Long::sum));
  }
}
