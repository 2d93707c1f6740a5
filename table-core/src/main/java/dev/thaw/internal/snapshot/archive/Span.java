package dev.thaw.internal.snapshot.archive;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The times that one pack covers. Each file of its snapshots is in that pack, or is used by the
 * base or the next snapshot. If the next one has been archived too, the same holds for it.
 *
 * @param untilMillis exclusive
 * @param baseId the snapshot of the hourly tag with which the span's hour begins, if it had one
 * @param nextId the snapshot that was current at the span's end, or the base if nothing keeps that
 */
record Span(
    String pack,
    long fromMillis,
    long untilMillis,
    @Nullable Long baseId,
    long nextId,
    List<Long> snapshotIds) {
  static final String PACK_NAME = "\\d{1,18}-[\\p{XDigit}-]{36}\\.pack";

  static String newPackName(String tableUuid, long untilMillis) {
    return untilMillis + "-" + OwnedIds.next(tableUuid) + ".pack";
  }

  static long untilOf(String packName) {
    return Long.parseLong(packName.substring(0, packName.indexOf('-')));
  }

  static Span read(JsonNode json) {
    return new Span(
        packIn(json),
        Json.longValue(json, "from"),
        Json.longValue(json, "until"),
        Json.optionalLong(json, "base"),
        Json.longValue(json, "next"),
        Json.array(json, "ids").valueStream().map(JsonNode::asLong).toList());
  }

  /** Packs are deleted by these names, so none may lead out of the folder. */
  static String packIn(JsonNode json) {
    String name = Json.text(json, "pack");
    if (!name.matches(PACK_NAME)) {
      throw new IllegalArgumentException("'" + name + "' is not the name of a pack");
    }
    return name;
  }

  ObjectNode json() {
    ObjectNode json =
        Json.object()
            .put("pack", pack)
            .put("from", fromMillis)
            .put("until", untilMillis)
            .put("base", baseId)
            .put("next", nextId);
    snapshotIds.forEach(json.putArray("ids")::add);
    return json;
  }

  /** The full hour at or before its last moment. */
  long hour() {
    return HourlyTags.floor(untilMillis - 1);
  }
}
