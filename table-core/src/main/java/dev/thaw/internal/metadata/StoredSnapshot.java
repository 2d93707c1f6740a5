package dev.thaw.internal.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.internal.json.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot as the metadata holds it.
 *
 * @param json all of its fields, the unknown ones too; never changed
 */
public record StoredSnapshot(
    long id, @Nullable Long parentId, long sequenceNumber, long timestampMillis, JsonNode json) {
  /** Commit order. Version 1 has no sequence numbers, so there time decides. */
  public static final Comparator<StoredSnapshot> COMMIT_ORDER =
      Comparator.comparingLong(StoredSnapshot::sequenceNumber)
          .thenComparingLong(StoredSnapshot::timestampMillis);

  public static StoredSnapshot read(JsonNode json) {
    if (!json.has("manifests")) {
      Json.text(json, "manifest-list");
    }
    Long parentId = Json.optionalLong(json, "parent-snapshot-id");
    return new StoredSnapshot(
        Json.longValue(json, "snapshot-id"),
        parentId == null || parentId == -1 ? null : parentId,
        json.path("sequence-number").asLong(0),
        Json.longValue(json, "timestamp-ms"),
        json);
  }

  public @Nullable Integer schemaId() {
    return Json.optionalInt(json, "schema-id");
  }

  /** Null where version 1 lists the manifests in the snapshot itself. */
  public @Nullable String manifestList() {
    return Json.optionalText(json, "manifest-list");
  }

  public List<String> embeddedManifests() {
    return json.path("manifests").valueStream().map(JsonNode::asText).toList();
  }

  public boolean isEncrypted() {
    return json.hasNonNull("key-id");
  }

  public Map<String, String> summary() {
    return Json.textMap(json, "summary");
  }

  public @Nullable String summary(String key) {
    return json.path("summary").path(key).asText(null);
  }

  /** A snapshot that does not say is taken to have changed anything. */
  public String operation() {
    return Objects.requireNonNullElse(summary("operation"), "overwrite");
  }

  public boolean isChildOf(StoredSnapshot other) {
    return parentId != null && parentId == other.id;
  }
}
