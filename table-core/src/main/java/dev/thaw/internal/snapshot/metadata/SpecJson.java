package dev.thaw.internal.snapshot.metadata;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.base.json.Json;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import java.util.ArrayList;
import java.util.List;

/** Partition specs in Iceberg's JSON form. */
public final class SpecJson {
  private SpecJson() {}

  public static PartitionSpec read(JsonNode json) {
    List<PartitionField> fields = new ArrayList<>();
    for (JsonNode field : Json.array(json, "fields")) {
      // Version 1 may leave out the ids, which then count up.
      int id = field.path("field-id").asInt(PartitionSpec.FIRST_FIELD_ID + fields.size());
      int sourceId =
          field.has("source-ids")
              ? field.path("source-ids").path(0).asInt()
              : Json.intValue(field, "source-id");
      fields.add(
          new PartitionField(
              id,
              Json.text(field, "name"),
              sourceId,
              Transform.named(Json.text(field, "transform"))));
    }
    return new PartitionSpec(Json.intValue(json, "spec-id"), fields);
  }

  public static ObjectNode write(PartitionSpec spec) {
    return Json.object().put("spec-id", spec.id()).set("fields", writeFields(spec));
  }

  public static ArrayNode writeFields(PartitionSpec spec) {
    ArrayNode fields = Json.MAPPER.createArrayNode();
    for (PartitionField field : spec.fields()) {
      fields
          .addObject()
          .put("name", field.name())
          .put("transform", field.transform().name())
          .put("source-id", field.sourceId())
          .put("field-id", field.id());
    }
    return fields;
  }
}
