package dev.thaw.internal.snapshot.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.base.json.Json;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A branch or tag as the metadata holds it.
 *
 * @param json all of its fields, retention included; never changed
 */
public record StoredRef(long snapshotId, boolean isBranch, ObjectNode json) {
  public static final String MAX_REF_AGE = "max-ref-age-ms";
  public static final String MAX_SNAPSHOT_AGE = "max-snapshot-age-ms";
  public static final String MIN_SNAPSHOTS = "min-snapshots-to-keep";

  public static StoredRef read(JsonNode json) {
    return new StoredRef(
        Json.longValue(json, "snapshot-id"),
        Json.text(json, "type").equalsIgnoreCase("branch"),
        (ObjectNode) json);
  }

  /** A ref with the table's default retention. */
  public static StoredRef of(long snapshotId, boolean isBranch) {
    return read(
        Json.object().put("snapshot-id", snapshotId).put("type", isBranch ? "branch" : "tag"));
  }

  /** A tag that expiry removes once its snapshot is this old, whatever the table's limit is. */
  public static StoredRef tag(long snapshotId, long maxAgeMillis) {
    return of(snapshotId, false).keeping(Map.of(MAX_REF_AGE, maxAgeMillis));
  }

  /** How long after its snapshot's commit the ref is removed; null for the table's default. */
  public @Nullable Long maxRefAgeMillis() {
    return Json.optionalLong(json, MAX_REF_AGE);
  }

  /** How long a branch keeps its snapshots; null for the table's default. */
  public @Nullable Long maxSnapshotAgeMillis() {
    return Json.optionalLong(json, MAX_SNAPSHOT_AGE);
  }

  /** How many snapshots a branch keeps whatever their age; null for the table's default. */
  public @Nullable Integer minSnapshotsToKeep() {
    return Json.optionalInt(json, MIN_SNAPSHOTS);
  }

  public StoredRef movedTo(long newSnapshotId) {
    return read(json.deepCopy().put("snapshot-id", newSnapshotId));
  }

  /** With these retention fields set, and its others as they are. */
  public StoredRef keeping(Map<String, Long> retention) {
    ObjectNode copy = json.deepCopy();
    retention.forEach(
        (field, value) -> {
          if (field.equals(MIN_SNAPSHOTS)) {
            copy.put(field, Math.toIntExact(value));
          } else {
            copy.put(field, value);
          }
        });
    return read(copy);
  }

  /** Whether the two are of one kind and have the same retention. */
  public boolean keepsAs(StoredRef other) {
    return isBranch == other.isBranch
        && Objects.equals(maxRefAgeMillis(), other.maxRefAgeMillis())
        && Objects.equals(maxSnapshotAgeMillis(), other.maxSnapshotAgeMillis())
        && Objects.equals(minSnapshotsToKeep(), other.minSnapshotsToKeep());
  }

  public String kind() {
    return isBranch ? "branch" : "tag";
  }

  /** A branch moved, or a new one. */
  public static StoredRef branchAt(@Nullable StoredRef existing, long snapshotId) {
    return existing == null
        ? of(snapshotId, true)
        : existing.snapshotId == snapshotId ? existing : existing.movedTo(snapshotId);
  }
}
