package dev.thaw.flink.source.internal.changelog;

import dev.thaw.internal.snapshot.consumer.Lane;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * What readers and the enumerator tell each other. None of it is state: after a failure the readers
 * report anew.
 */
sealed interface LaneEvent extends SourceEvent {
  /**
   * From a reader that has got a lane or completed its step. A lane without a target waits for one.
   *
   * @param watermark what the lane's rows so far allow
   */
  record Report(Lane lane, long watermark) implements LaneEvent {}

  /** From a reader: its lanes as they are in a checkpoint. */
  record Checkpointed(long checkpointId, List<Lane> lanes) implements LaneEvent {}

  /** To a reader: one of its lanes, set on its next step. */
  record Step(Lane lane) implements LaneEvent {}

  /** To every reader: the watermark of the whole table, and whether the table has gone quiet. */
  record EventTime(long watermark, boolean idle) implements LaneEvent {
    static final EventTime NONE = new EventTime(Long.MIN_VALUE, false);
  }
}
