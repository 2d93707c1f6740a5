package dev.thaw.flink.source.internal.changelog;

import dev.thaw.flink.common.internal.StateSerializer;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneJson;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.connector.source.SourceSplit;

/** A lane as a Flink split. */
record LaneSplit(Lane lane) implements SourceSplit {
  @Override
  public String splitId() {
    return "lane-" + lane.index();
  }

  static final class Serializer extends StateSerializer<LaneSplit> {
    Serializer() {
      super("a source's lane", 1);
    }

    @Override
    protected void write(LaneSplit split, DataOutput out) throws IOException {
      out.writeUTF(LaneJson.write(List.of(split.lane)).toString());
    }

    @Override
    protected LaneSplit read(int storedVersion, DataInput in) throws IOException {
      return new LaneSplit(LaneJson.readLanes(Json.parse(in.readUTF())).get(0));
    }
  }
}
