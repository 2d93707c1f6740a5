package dev.thaw.flink.source.internal.changelog;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.flink.common.internal.StateSerializer;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneJson;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The enumerator's part of a checkpoint. The readers hold the lanes themselves.
 *
 * @param unassigned lanes that no reader has yet
 * @param endedAt the last snapshot of the read, set once a reader may have finished. A finished
 *     reader keeps no lanes in state.
 * @param stepsToEnd how many steps each lane of a bounded range takes, if it has several lanes
 * @param gapsAtStart see {@link dev.thaw.internal.operation.stream.ReadStart#gapsAhead}
 * @param readers the parallelism at which the lanes last ran; null in state of release 0.1.0
 */
record EnumeratorState(
    LaneLayout layout,
    List<Lane> unassigned,
    @Nullable Long endedAt,
    @Nullable Long stepsToEnd,
    Set<String> gapsAtStart,
    @Nullable Long readers) {
  static final StateSerializer<EnumeratorState> SERIALIZER =
      new StateSerializer<>(
          "a source's enumerator", 1, EnumeratorState::write, EnumeratorState::read);

  private void write(DataOutput out) throws IOException {
    ObjectNode node =
        LaneJson.write(layout, unassigned)
            .put("ended-at", endedAt)
            .put("steps-to-end", stepsToEnd)
            .put("readers", readers);
    gapsAtStart.forEach(node.putArray("gaps-at-start")::add);
    byte[] json = node.toString().getBytes(UTF_8);
    out.writeInt(json.length);
    out.write(json);
  }

  private static EnumeratorState read(int storedVersion, DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    JsonNode json = Json.parse(bytes);
    return new EnumeratorState(
        LaneJson.readLayout(json),
        LaneJson.readLanes(json),
        Json.optionalLong(json, "ended-at"),
        Json.optionalLong(json, "steps-to-end"),
        json.path("gaps-at-start").valueStream().map(JsonNode::asText).collect(Collectors.toSet()),
        Json.optionalLong(json, "readers"));
  }
}
