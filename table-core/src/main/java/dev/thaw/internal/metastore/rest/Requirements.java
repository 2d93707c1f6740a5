package dev.thaw.internal.metastore.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.Map;
import java.util.Set;

/**
 * Builds every requirement that the REST protocol offers, so that a commit applies only to the
 * metadata that it was validated against.
 */
final class Requirements {
  private Requirements() {}

  /** Requires each of {@code refs} to be where it is in {@code baseRefs}, or absent. */
  static ArrayNode of(TableMetadata base, Map<String, StoredRef> baseRefs, Set<String> refs) {
    ArrayNode all = Json.MAPPER.createArrayNode();
    if (base.uuid() != null) {
      all.addObject().put("type", "assert-table-uuid").put("uuid", base.uuid());
    }
    for (String name : refs) {
      StoredRef ref = baseRefs.get(name);
      all.addObject()
          .put("type", "assert-ref-snapshot-id")
          .put("ref", name)
          .put("snapshot-id", ref == null ? null : ref.snapshotId());
    }
    JsonNode layout = base.layout().json();
    require(all, "current-schema-id", layout.path("current-schema-id"));
    require(all, "last-assigned-field-id", layout.path("last-column-id"));
    require(all, "default-spec-id", layout.path("default-spec-id"));
    require(all, "last-assigned-partition-id", layout.path("last-partition-id"));
    require(all, "default-sort-order-id", layout.path("default-sort-order-id"));
    return all;
  }

  private static void require(ArrayNode all, String name, JsonNode value) {
    all.addObject().put("type", "assert-" + name).put(name, value.asInt());
  }
}
