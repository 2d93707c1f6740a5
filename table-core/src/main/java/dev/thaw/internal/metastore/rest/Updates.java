package dev.thaw.internal.metastore.rest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.SpecJson;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.partition.PartitionSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * The REST protocol's updates that lead from one metadata to the next. A change that they cannot
 * express is refused.
 */
final class Updates {
  /** Fields that updates set, or that a server derives from them. */
  private static final Set<String> EXPRESSED =
      Set.of(
          "schemas",
          "current-schema-id",
          "last-column-id",
          "partition-specs",
          "default-spec-id",
          "last-partition-id",
          "sort-orders",
          "default-sort-order-id",
          "statistics",
          "partition-statistics");

  private final ArrayNode all = Json.MAPPER.createArrayNode();
  private final TableMetadata base;
  private final TableMetadata next;
  private final ObjectNode baseLayout;
  private final ObjectNode nextLayout;
  private long lastSequenceNumber;

  private Updates(TableMetadata base, TableMetadata next) {
    this.base = base;
    this.next = next;
    this.baseLayout = base.layout().json();
    this.nextLayout = next.layout().json();
    this.lastSequenceNumber = base.lastSequenceNumber();
  }

  /**
   * Orders the updates so that each refers only to what exists by then.
   *
   * @param takeSequenceNumber whether a commit that adds no snapshot takes one anyway
   */
  static ArrayNode between(TableMetadata base, TableMetadata next, boolean takeSequenceNumber) {
    Updates updates = new Updates(base, next);
    updates.checkExpressible();
    if (base.formatVersion() != next.formatVersion()) {
      updates.add("upgrade-format-version").put("format-version", next.formatVersion());
    }
    if (!base.location().equals(next.location())) {
      updates.add("set-location").put("location", next.location());
    }
    updates.addLayout();
    if (takeSequenceNumber && next.lastSequenceNumber() == base.lastSequenceNumber()) {
      updates.addSequenceGuard();
    }
    updates.changeHistory();
    updates.changeStatistics("statistics");
    updates.changeStatistics("partition-statistics");
    updates.removeFromLayout("partition-specs", "spec-id", "remove-partition-specs");
    updates.removeFromLayout("schemas", "schema-id", "remove-schemas");
    updates.changeProperties();
    return updates.all;
  }

  private ObjectNode add(String action) {
    return all.addObject().put("action", action);
  }

  private void checkExpressible() {
    for (ObjectNode layout : List.of(baseLayout, nextLayout)) {
      for (Map.Entry<String, JsonNode> entry : layout.properties()) {
        String field = entry.getKey();
        if (!EXPRESSED.contains(field) && !baseLayout.path(field).equals(nextLayout.path(field))) {
          throw inexpressible("change '" + field + "'");
        }
      }
    }
    // A server treats a spec that differs only in its field ids as the one it already has. Our
    // manifests would then refer to a spec that does not exist.
    Set<List<Object>> known =
        base.layout().specs().stream().map(Updates::withoutIds).collect(Collectors.toSet());
    if (added("partition-specs", "spec-id").stream()
        .map(SpecJson::read)
        .map(Updates::withoutIds)
        .anyMatch(known::contains)) {
      throw inexpressible("add a partition spec that differs from another only in its field ids");
    }
  }

  private static List<Object> withoutIds(PartitionSpec spec) {
    return spec.fields().stream()
        .<Object>map(field -> List.of(field.name(), field.sourceId(), field.transform().name()))
        .toList();
  }

  private void addLayout() {
    added("schemas", "schema-id")
        .forEach(
            schema ->
                add("add-schema")
                    .put("last-column-id", nextLayout.path("last-column-id").asInt())
                    .set("schema", schema));
    select("current-schema-id", "set-current-schema", "schema-id");
    added("partition-specs", "spec-id").forEach(spec -> add("add-spec").set("spec", spec));
    select("default-spec-id", "set-default-spec", "spec-id");
    added("sort-orders", "order-id")
        .forEach(order -> add("add-sort-order").set("sort-order", order));
    select("default-sort-order-id", "set-default-sort-order", "sort-order-id");
  }

  private void select(String field, String action, String argument) {
    if (baseLayout.path(field).asInt() != nextLayout.path(field).asInt()) {
      add(action).set(argument, nextLayout.get(field));
    }
  }

  private List<JsonNode> added(String list, String id) {
    Map<Long, JsonNode> before = byId(baseLayout, list, id);
    List<JsonNode> added = new ArrayList<>();
    for (Map.Entry<Long, JsonNode> entry : byId(nextLayout, list, id).entrySet()) {
      if (!before.containsKey(entry.getKey())) {
        added.add(entry.getValue());
      } else if (!entry.getValue().equals(before.get(entry.getKey()))) {
        throw inexpressible("change entry " + entry.getKey() + " of '" + list + "' in place");
      }
    }
    return added;
  }

  private void removeFromLayout(String list, String id, String action) {
    List<Long> removed = missing(byId(baseLayout, list, id), byId(nextLayout, list, id));
    if (!removed.isEmpty()) {
      removed.forEach(add(action).putArray(id + "s")::add);
    }
  }

  private void changeHistory() {
    History before = base.history();
    History after = next.history();
    for (StoredSnapshot snapshot : after.snapshots().values()) {
      StoredSnapshot old = before.find(snapshot.id());
      if (old == null) {
        addSnapshot(snapshot);
      } else if (!old.equals(snapshot)) {
        throw inexpressible("change snapshot " + snapshot.id() + " in place");
      }
    }
    missing(before.refs(), after.refs())
        .forEach(name -> add("remove-snapshot-ref").put("ref-name", name));
    after
        .refs()
        .forEach(
            (name, ref) -> {
              if (!ref.equals(before.refs().get(name))) {
                add("set-snapshot-ref").put("ref-name", name).setAll(ref.json());
              }
            });
    // One at a time, since some servers accept only one id.
    missing(before.snapshots(), after.snapshots())
        .forEach(id -> add("remove-snapshots").putArray("snapshot-ids").add(id));
  }

  private void addSnapshot(StoredSnapshot snapshot) {
    if (base.formatVersion() == 1 || snapshot.sequenceNumber() > base.lastSequenceNumber()) {
      add("add-snapshot").set("snapshot", snapshot.json());
      return;
    }
    // A server accepts an expired snapshot again only without its parent, and lowers the table's
    // last sequence number to that snapshot's. The first guard makes sure that the number is as we
    // saw it, and the second raises it again.
    ObjectNode restored = snapshot.json().deepCopy();
    restored.remove("parent-snapshot-id");
    addSequenceGuard();
    addWithoutNewRows(restored);
    addSequenceGuard();
  }

  /**
   * Adds a snapshot and at once removes it, so that the commit takes the next sequence number. No
   * requirement covers that number, but a server rejects a snapshot whose number is taken.
   */
  private void addSequenceGuard() {
    if (base.formatVersion() == 1) {
      return;
    }
    long id = UniqueIds.next().getLeastSignificantBits() & Long.MAX_VALUE;
    // A server checks the sequence number only if there is a parent.
    long parentId = base.history().snapshots().keySet().stream().findAny().orElse(0L);
    String list = Locations.child(base.location(), "metadata/unused-" + id + ".avro");
    ObjectNode guard =
        Json.object()
            .put("snapshot-id", id)
            .put("parent-snapshot-id", parentId)
            .put("sequence-number", ++lastSequenceNumber)
            .put("timestamp-ms", base.nextTimestamp(System.currentTimeMillis()))
            .put("manifest-list", list);
    guard.putObject("summary").put("operation", "append");
    addWithoutNewRows(guard);
    add("remove-snapshots").putArray("snapshot-ids").add(id);
  }

  /** A server refuses a new snapshot whose row ids start before the table's next one. */
  private void addWithoutNewRows(ObjectNode snapshot) {
    if (base.formatVersion() >= 3) {
      snapshot.put("first-row-id", base.nextRowId()).put("added-rows", 0);
    }
    add("add-snapshot").set("snapshot", snapshot);
  }

  private void changeStatistics(String list) {
    Map<Long, JsonNode> before = byId(baseLayout, list, "snapshot-id");
    Map<Long, JsonNode> after = byId(nextLayout, list, "snapshot-id");
    missing(before, after).forEach(id -> add("remove-" + list).put("snapshot-id", id));
    after.forEach(
        (id, file) -> {
          if (!file.equals(before.get(id))) {
            add("set-" + list).set(list, file);
          }
        });
  }

  private void changeProperties() {
    Map<String, String> before = base.properties().values();
    Map<String, String> changed = new TreeMap<>(next.properties().values());
    List<String> removed = missing(before, changed);
    changed.entrySet().removeAll(before.entrySet());
    if (!changed.isEmpty()) {
      changed.forEach(add("set-properties").putObject("updates")::put);
    }
    if (!removed.isEmpty()) {
      removed.forEach(add("remove-properties").putArray("removals")::add);
    }
  }

  private static Map<Long, JsonNode> byId(JsonNode layout, String list, String id) {
    Map<Long, JsonNode> elements = new TreeMap<>();
    layout.path(list).forEach(element -> elements.put(element.path(id).asLong(), element));
    return elements;
  }

  private static <K> List<K> missing(Map<K, ?> before, Map<K, ?> after) {
    return before.keySet().stream().filter(key -> !after.containsKey(key)).toList();
  }

  private static UnsupportedFeatureException inexpressible(String change) {
    return new UnsupportedFeatureException(
        "The commit would " + change + ", which a REST catalog cannot do. Nothing was changed.");
  }
}
