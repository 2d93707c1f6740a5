package dev.thaw.internal.snapshot.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.NotFoundException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A table's schemas and partition specs. It keeps the JSON that they came from, together with every
 * top-level field of the metadata that Thaw does not manage, so that those survive a commit.
 */
public final class Layout {
  private static final List<String> STATISTICS = List.of("statistics", "partition-statistics");

  private final ObjectNode json;
  private final NavigableMap<Integer, Schema> schemas = new TreeMap<>();
  private final NavigableMap<Integer, PartitionSpec> specs = new TreeMap<>();
  private final Schema schema;
  private final PartitionSpec spec;

  /** Keeps the JSON, and adds to it the fields that format version 1 may leave out. */
  Layout(ObjectNode json) {
    this.json = json;
    JsonNode onlySchema = json.remove("schema");
    if (!json.has("schemas") && onlySchema instanceof ObjectNode only) {
      json.put("current-schema-id", only.path("schema-id").asInt(0));
      json.putArray("schemas").add(only.put("schema-id", only.path("schema-id").asInt(0)));
    }
    JsonNode onlySpec = json.remove("partition-spec");
    if (!json.has("partition-specs") && onlySpec != null) {
      json.put("default-spec-id", 0)
          .putArray("partition-specs")
          .addObject()
          .put("spec-id", 0)
          .set("fields", onlySpec);
    }
    if (!json.has("sort-orders")) {
      json.put("default-sort-order-id", 0)
          .putArray("sort-orders")
          .addObject()
          .put("order-id", 0)
          .putArray("fields");
    }
    for (JsonNode node : Json.array(json, "schemas")) {
      Schema parsed = SchemaJson.read(node);
      schemas.put(parsed.id(), parsed);
    }
    int lastPartitionId = json.path("last-partition-id").asInt(PartitionSpec.FIRST_FIELD_ID - 1);
    for (JsonNode node : Json.array(json, "partition-specs")) {
      PartitionSpec parsed = SpecJson.read(node);
      specs.put(parsed.id(), parsed);
      for (int i = 0; i < parsed.fields().size(); i++) {
        int fieldId = parsed.fields().get(i).id();
        ((ObjectNode) node.get("fields").get(i)).put("field-id", fieldId);
        lastPartitionId = Math.max(lastPartitionId, fieldId);
      }
    }
    json.put("last-partition-id", lastPartitionId);
    schema = named(schemas, json, "current-schema-id");
    spec = named(specs, json, "default-spec-id");
  }

  static Layout of(Schema schema, PartitionSpec spec) {
    ObjectNode json = Json.object().put("last-column-id", highestId(schema.struct()));
    json.put("current-schema-id", schema.id()).putArray("schemas").add(SchemaJson.write(schema));
    json.put("default-spec-id", spec.id()).putArray("partition-specs").add(SpecJson.write(spec));
    return new Layout(json);
  }

  private static int highestId(Type type) {
    return type.fields().stream()
        .mapToInt(field -> Math.max(field.id(), highestId(field.type())))
        .max()
        .orElse(0);
  }

  private static <T> T named(Map<Integer, T> byId, JsonNode json, String name) {
    T found = byId.get(Json.intValue(json, name));
    if (found == null) {
      throw new IllegalArgumentException("'" + name + "' names nothing in the file");
    }
    return found;
  }

  public Schema schema() {
    return schema;
  }

  /** The schema that a snapshot was written with, or the current one if that is not known. */
  public Schema schemaOf(StoredSnapshot snapshot) {
    Integer id = snapshot.schemaId();
    return id == null ? schema : schemas.getOrDefault(id, schema);
  }

  /** The current schema if it has the field, or else the newest one that had it. */
  public Optional<Schema> schemaWith(int fieldId) {
    return Stream.concat(Stream.of(schema), schemas.descendingMap().values().stream())
        .filter(candidate -> candidate.findField(fieldId).isPresent())
        .findFirst();
  }

  /** The spec that new data is written with. */
  public PartitionSpec spec() {
    return spec;
  }

  public PartitionSpec spec(int id) {
    PartitionSpec found = specs.get(id);
    if (found == null) {
      throw new NotFoundException(
          "Files use partition spec "
              + id
              + ", which the metadata lacks. Restore the metadata file from a copy.");
    }
    return found;
  }

  /**
   * The type of a partition field's values; {@code unknown} if its transform or its column is not
   * known.
   */
  public Type typeOf(PartitionField field) {
    return schemaWith(field.sourceId())
        .flatMap(owner -> owner.findField(field.sourceId()))
        .map(source -> field.transform().resultType(source.type()))
        .orElse(Types.UNKNOWN);
  }

  /** The spec with these fields. Under one without any, equality deletes are global. */
  public Optional<PartitionSpec> specWith(List<PartitionField> fields) {
    return Stream.concat(Stream.of(spec), specs.values().stream())
        .filter(candidate -> candidate.fields().equals(fields))
        .findFirst();
  }

  /** Adds a spec with these fields, if there is none. The default spec stays. */
  public Layout withSpec(List<PartitionField> fields) {
    if (specWith(fields).isPresent()) {
      return this;
    }
    ObjectNode changed = json.deepCopy();
    changed
        .withArrayProperty("partition-specs")
        .add(SpecJson.write(new PartitionSpec(specs.lastKey() + 1, fields)));
    return new Layout(changed);
  }

  /** Makes the spec with these fields the default one, and adds it if there is none. */
  public Layout withDefaultSpec(List<PartitionField> fields) {
    Layout added = withSpec(fields);
    int id = added.specWith(fields).orElseThrow().id();
    return id == spec.id() ? this : added.edited(changed -> changed.put("default-spec-id", id));
  }

  /**
   * Makes the schema with these columns and this key the current one, and adds it if there is none.
   */
  public Layout withCurrentSchema(Schema next, int lastColumnId) {
    int id =
        Stream.concat(Stream.of(schema), schemas.values().stream())
            .filter(old -> old.struct().equals(next.struct()) && old.keyIds().equals(next.keyIds()))
            .mapToInt(Schema::id)
            .findFirst()
            .orElse(schemas.lastKey() + 1);
    return edited(
        changed -> {
          changed.put("current-schema-id", id);
          if (!schemas.containsKey(id)) {
            changed.put("last-column-id", lastColumnId);
            changed
                .withArrayProperty("schemas")
                .add(SchemaJson.write(new Schema(id, next.struct(), next.keyIds())));
          }
        });
  }

  /** The highest field id that the table ever had. An id is never given out twice. */
  public int lastColumnId() {
    return schemas.values().stream()
        .mapToInt(any -> highestId(any.struct()))
        .reduce(json.path("last-column-id").asInt(0), Math::max);
  }

  public int lastPartitionId() {
    return Json.intValue(json, "last-partition-id");
  }

  /** The columns of the default sort order. */
  public List<Integer> sortSourceIds() {
    List<Integer> ids = new ArrayList<>();
    for (JsonNode order : json.path("sort-orders")) {
      if (order.path("order-id").asInt() == json.path("default-sort-order-id").asInt()) {
        for (JsonNode field : order.path("fields")) {
          field.path("source-ids").forEach(id -> ids.add(id.asInt()));
          if (field.has("source-id")) {
            ids.add(field.path("source-id").asInt());
          }
        }
      }
    }
    return ids;
  }

  /** The statistics files that other engines attach to snapshots. */
  public List<String> statisticsFiles() {
    return STATISTICS.stream()
        .flatMap(field -> json.path(field).valueStream())
        .map(entry -> entry.path("statistics-path").asText())
        .toList();
  }

  public Layout withoutStatisticsOf(Set<Long> snapshotIds) {
    Predicate<JsonNode> goes = entry -> snapshotIds.contains(entry.path("snapshot-id").asLong());
    List<String> fields =
        STATISTICS.stream().filter(field -> json.path(field).valueStream().anyMatch(goes)).toList();
    return fields.isEmpty()
        ? this
        : edited(changed -> fields.forEach(field -> changed.withArray(field).removeIf(goes)));
  }

  public Layout withoutStatistics() {
    return edited(changed -> STATISTICS.forEach(changed::putArray));
  }

  /** Ascending by id. */
  public List<Schema> schemas() {
    return List.copyOf(schemas.values());
  }

  /** Ascending by id. */
  public List<PartitionSpec> specs() {
    return List.copyOf(specs.values());
  }

  /** A layout whose JSON is an edited copy of this one's. */
  public Layout edited(Consumer<ObjectNode> edit) {
    ObjectNode changed = json.deepCopy();
    edit.accept(changed);
    return new Layout(changed);
  }

  /** Not to be changed. */
  public ObjectNode json() {
    return json;
  }
}
