package dev.thaw.internal.snapshot.consumer;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.json.Json;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** The JSON in which lanes are stored, in Flink's state and in a consumer's table property. */
public final class LaneJson {
  private LaneJson() {}

  /** Writes one or more lanes of a read. */
  public static ObjectNode write(List<Lane> lanes) {
    return write(lanes.get(0).layout(), lanes);
  }

  /** Writes a layout, and any number of its lanes. */
  public static ObjectNode write(LaneLayout layout, Collection<Lane> lanes) {
    // A release that knows only version 1 would ignore an inheritance, and repeat or skip rows.
    boolean inherits = lanes.stream().anyMatch(lane -> lane.inherited() != null);
    ObjectNode json =
        Json.object()
            .put("version", inherits ? 2 : 1)
            .put("table-uuid", layout.tableUuid())
            .put("branch", layout.branch())
            .put("kind", layout.kind().name())
            .put("lane-count", layout.laneCount())
            .put("hash-signature", layout.hashSignature());
    layout.hashIds().forEach(json.putArray("hash-ids")::add);
    ArrayNode array = json.putArray("lanes");
    lanes.forEach(lane -> write(lane, array.addObject()));
    return json;
  }

  private static void write(Lane lane, ObjectNode json) {
    json.put("index", lane.index()).put("steps", lane.steps());
    write(lane.position(), json.putObject("position"));
    if (lane.target() != null) {
      json.put("emitted", lane.emitted())
          .put("query-hash", lane.queryHash())
          .put("stride", lane.stride());
      write(lane.target(), json.putObject("target"));
    }
    if (lane.inherited() != null) {
      ArrayNode parts = json.put("until-steps", lane.inherited().untilSteps()).putArray("parts");
      lane.inherited().parts().forEach(part -> write(part, parts.addObject()));
    }
  }

  /** Writes each count as {@code [first slice, last slice, rows]}. */
  private static void write(Inheritance.Part part, ObjectNode json) {
    write(part.origin(), json);
    ArrayNode counts =
        json.put("lane-count", part.origin().layout().laneCount())
            .put("first-slice", part.firstSlice())
            .put("last-slice", part.lastSlice())
            .putArray("counts");
    for (Inheritance.Count count : part.counts()) {
      counts.addArray().add(count.firstSlice()).add(count.lastSlice()).add(count.emitted());
    }
  }

  /** Writes each waypoint as {@code [count of steps, snapshot id, log ms]}. */
  static void writeWaypoints(Map<Long, Position> waypoints, ObjectNode json) {
    ArrayNode array = json.putArray("waypoints");
    waypoints.forEach(
        (steps, at) -> array.addArray().add(steps).add(at.snapshotId()).add(at.logMillis()));
  }

  static NavigableMap<Long, Position> readWaypoints(JsonNode json) {
    NavigableMap<Long, Position> waypoints = new TreeMap<>();
    for (JsonNode node : json.path("waypoints")) {
      Long snapshotId = node.required(1).isNull() ? null : node.required(1).longValue();
      waypoints.put(
          node.required(0).longValue(), new Position(snapshotId, node.required(2).longValue()));
    }
    return waypoints;
  }

  private static void write(Position position, ObjectNode json) {
    json.put("snapshot-id", position.snapshotId()).put("log-ms", position.logMillis());
  }

  public static LaneLayout readLayout(JsonNode json) {
    if (Json.intValue(json, "version") > 2) {
      throw new UnsupportedFeatureException(
          "A reader's position was stored by a newer release of Thaw. Use that release.");
    }
    return new LaneLayout(
        Json.optionalText(json, "table-uuid"),
        Json.text(json, "branch"),
        LaneLayout.Kind.valueOf(Json.text(json, "kind")),
        Json.intValue(json, "lane-count"),
        Json.array(json, "hash-ids").valueStream().map(JsonNode::intValue).toList(),
        Json.text(json, "hash-signature"));
  }

  public static List<Lane> readLanes(JsonNode json) {
    LaneLayout layout = readLayout(json);
    return Json.array(json, "lanes").valueStream().map(node -> readLane(layout, node)).toList();
  }

  private static Lane readLane(LaneLayout layout, JsonNode json) {
    return new Lane(
        layout,
        Json.intValue(json, "index"),
        readPosition(Json.required(json, "position")),
        json.has("target") ? readPosition(json.get("target")) : null,
        json.path("emitted").asLong(),
        json.path("query-hash").asLong(),
        Json.longValue(json, "steps"),
        json.path("stride").asInt(1),
        json.has("parts")
            ? new Inheritance(
                json.get("parts").valueStream().map(part -> readPart(layout, part)).toList(),
                Json.longValue(json, "until-steps"))
            : null);
  }

  private static Inheritance.Part readPart(LaneLayout layout, JsonNode json) {
    return new Inheritance.Part(
        readLane(layout.withLaneCount(Json.intValue(json, "lane-count")), json),
        Json.intValue(json, "first-slice"),
        Json.intValue(json, "last-slice"),
        Json.array(json, "counts")
            .valueStream()
            .map(
                count ->
                    new Inheritance.Count(
                        count.required(0).intValue(),
                        count.required(1).intValue(),
                        count.required(2).longValue()))
            .toList());
  }

  private static Position readPosition(JsonNode json) {
    return new Position(Json.optionalLong(json, "snapshot-id"), Json.longValue(json, "log-ms"));
  }
}
