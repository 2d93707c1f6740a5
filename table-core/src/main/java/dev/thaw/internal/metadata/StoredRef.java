package dev.thaw.internal.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.json.Json;
import org.jspecify.annotations.Nullable;

/**
 * A branch or tag as the metadata holds it.
 *
 * @param json all of its fields, retention included; never changed
 */
public record StoredRef(long snapshotId, boolean isBranch, ObjectNode json) {
  public static StoredRef read(JsonNode json) {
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

  /** How long after its snapshot's commit the ref is removed; null for the table's default. */
  public @Nullable Long maxRefAgeMillis() {
    return Json.optionalLong(json, "max-ref-age-ms");
  }

  /** How long a branch keeps its snapshots; null for the table's default. */
  public @Nullable Long maxSnapshotAgeMillis() {
    return Json.optionalLong(json, "max-snapshot-age-ms");
  }

  /** How many snapshots a branch keeps whatever their age; null for the table's default. */
  public @Nullable Integer minSnapshotsToKeep() {
    return Json.optionalInt(json, "min-snapshots-to-keep");
  }

  public StoredRef movedTo(long newSnapshotId) {
    return read(json.deepCopy().put("snapshot-id", newSnapshotId));
  }
}
