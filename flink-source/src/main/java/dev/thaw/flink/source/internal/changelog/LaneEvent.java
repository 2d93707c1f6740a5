package dev.thaw.flink.source.internal.changelog;

import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * The events between the readers and the enumerator. None is kept in state: after a failure, the
 * readers report their lanes again.
 */
sealed interface LaneEvent extends SourceEvent {
  /**
   * From a reader that has received a lane or completed a step. A lane without a target waits for
   * its next step.
   *
   * @param watermark computed from the lane's rows so far
   */
  record Report(Lane lane, long watermark) implements LaneEvent {}

  /** From a reader: its lanes as they are in a checkpoint. */
  record Checkpointed(long checkpointId, List<Lane> lanes) implements LaneEvent {}

  /** From a reader that Flink polls again after a checkpoint, which it never does after a stop. */
  record ReadsOn(long checkpointId) implements LaneEvent {}

  /**
   * To a stream's reader, which reads nothing before it: the layout of the lanes to read. Restored
   * lanes of another layout have been divided anew, and are dropped.
   */
  record Begin(LaneLayout layout) implements LaneEvent {}

  /** To a reader: one of its lanes, with its next step. */
  record Step(Lane lane) implements LaneEvent {}

  /** To every reader: the watermark of the whole table, and whether the table is idle. */
  record EventTime(long watermark, boolean idle) implements LaneEvent {
    static final EventTime NONE = new EventTime(Long.MIN_VALUE, false);
  }
}
