package dev.thaw.internal.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.json.Json;

/**
 * A branch or tag as the metadata holds it.
 *
 * @param json all of its fields, retention included; never changed
 */
public record StoredRef(long snapshotId, boolean isBranch, ObjectNode json) {
  static StoredRef read(JsonNode json) {
    return new StoredRef(
        Json.longValue(json, "snapshot-id"),
        Json.text(json, "type").equalsIgnoreCase("branch"),
        (ObjectNode) json);
  }

  static StoredRef branch(long snapshotId) {
    return read(Json.object().put("snapshot-id", snapshotId).put("type", "branch"));
  }

  /** A tag that no age limit of the table removes. */
  public static StoredRef permanentTag(long snapshotId) {
    return read(
        Json.object()
            .put("snapshot-id", snapshotId)
            .put("type", "tag")
            .put("max-ref-age-ms", Long.MAX_VALUE));
  }

  StoredRef movedTo(long newSnapshotId) {
    return read(json.deepCopy().put("snapshot-id", newSnapshotId));
  }
}
