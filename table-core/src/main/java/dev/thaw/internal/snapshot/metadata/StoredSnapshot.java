package dev.thaw.internal.snapshot.metadata;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.internal.base.json.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A snapshot as the metadata holds it. */
public final class StoredSnapshot {
  /** Commit order. Version 1 has no sequence numbers, so there time decides. */
  public static final Comparator<StoredSnapshot> COMMIT_ORDER =
      Comparator.comparingLong(StoredSnapshot::sequenceNumber)
          .thenComparingLong(StoredSnapshot::timestampMillis);

  /** The {@code engine-name} in the summary of Thaw's snapshots. */
  public static final String THAW = "thaw";

  private final long id;
  private final @Nullable Long parentId;
  private final long sequenceNumber;
  private final long timestampMillis;
  private final JsonNode json;
  private volatile byte @Nullable [] encoded;

  /** {@code encoded} has the bytes that the JSON was parsed from, if it was parsed. */
  StoredSnapshot(JsonNode json, byte @Nullable [] encoded) {
    if (!json.has("manifests")) {
      Json.text(json, "manifest-list");
    }
    Long parent = Json.optionalLong(json, "parent-snapshot-id");
    this.id = Json.longValue(json, "snapshot-id");
    this.parentId = parent == null || parent == -1 ? null : parent;
    this.sequenceNumber = json.path("sequence-number").asLong(0);
    this.timestampMillis = Json.longValue(json, "timestamp-ms");
    this.json = json;
    this.encoded = encoded;
  }

  public static StoredSnapshot read(JsonNode json) {
    return new StoredSnapshot(json, null);
  }

  public long id() {
    return id;
  }

  public @Nullable Long parentId() {
    return parentId;
  }

  public long sequenceNumber() {
    return sequenceNumber;
  }

  public long timestampMillis() {
    return timestampMillis;
  }

  /** All of its fields, the unknown ones too. Not to be changed. */
  public JsonNode json() {
    return json;
  }

  /** The JSON in UTF-8. Every later commit writes it again, so it is made once. */
  byte[] encoded() {
    byte[] bytes = encoded;
    if (bytes == null) {
      bytes = json.toString().getBytes(UTF_8);
      encoded = bytes;
    }
    return bytes;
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

  /** A count in the summary, or null if it is absent or no count. */
  public @Nullable Long count(String key) {
    String text = summary(key);
    return text != null && text.matches("\\d{1,18}") ? Long.valueOf(text) : null;
  }

  /** Without one in the summary it is {@code overwrite}, which may have changed anything. */
  public String operation() {
    return Objects.requireNonNullElse(summary("operation"), "overwrite");
  }

  public boolean isByThaw() {
    return THAW.equals(summary("engine-name"));
  }

  public boolean isChildOf(StoredSnapshot other) {
    return parentId != null && parentId == other.id;
  }

  /** A snapshot never changes, and its manifest list is its own. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof StoredSnapshot that
        && id == that.id
        && Objects.equals(manifestList(), that.manifestList());
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id);
  }

  @Override
  public String toString() {
    return json.toString();
  }
}
