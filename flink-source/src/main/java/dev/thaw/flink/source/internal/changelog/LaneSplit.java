package dev.thaw.flink.source.internal.changelog;

import dev.thaw.flink.common.internal.StateSerializer;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneJson;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;

/** A lane as a Flink split. */
record LaneSplit(Lane lane) implements SourceSplit {
  static final StateSerializer<LaneSplit> SERIALIZER =
      new StateSerializer<>(
          "a source's lane",
          1,
          (split, out) -> out.writeUTF(LaneJson.write(List.of(split.lane)).toString()),
          (version, in) -> new LaneSplit(LaneJson.readLanes(Json.parse(in.readUTF())).get(0)));

  @Override
  public String splitId() {
    return "lane-" + lane.index();
  }
}
