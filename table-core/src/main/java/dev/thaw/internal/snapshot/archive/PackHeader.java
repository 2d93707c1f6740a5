package dev.thaw.internal.snapshot.archive;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.SchemaJson;
import dev.thaw.internal.snapshot.metadata.SpecJson;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What a pack says of itself and of the packs before it. It lists the spans of its own group, and
 * the last pack of each earlier group, which lists that group's spans. So two reads lead from the
 * newest pack to any other, and no file is ever rewritten.
 *
 * @param spans oldest first, so the last is the pack's own
 * @param schemas those of its snapshots, and {@code specs} the table's, as they were
 */
record PackHeader(
    String tableUuid,
    List<Group> groups,
    List<Span> spans,
    List<Archive.Moment> moments,
    List<Schema> schemas,
    List<PartitionSpec> specs) {
  private static final int GROUP_SIZE = 64;

  /** The last pack of a group, and the end of its span. */
  record Group(String pack, long untilMillis) {}

  /** The header of a new pack. It forgets the groups that end before {@code sinceMillis}. */
  static PackHeader after(
      @Nullable PackHeader previous,
      long sinceMillis,
      TableMetadata table,
      Span span,
      List<Archive.Moment> moments) {
    List<Group> groups = new ArrayList<>();
    List<Span> spans = new ArrayList<>();
    if (previous != null) {
      groups.addAll(previous.groups);
      if (previous.spans.size() < GROUP_SIZE) {
        spans.addAll(previous.spans);
      } else {
        groups.add(new Group(previous.own().pack(), previous.own().untilMillis()));
      }
    }
    groups.removeIf(group -> group.untilMillis <= sinceMillis);
    spans.add(span);
    Layout layout = table.layout();
    List<Schema> schemas =
        moments.stream().map(moment -> layout.schemaOf(moment.snapshot())).distinct().toList();
    return new PackHeader(
        requireNonNull(table.uuid()), groups, spans, moments, schemas, layout.specs());
  }

  Span own() {
    return spans.get(spans.size() - 1);
  }

  /**
   * Whether the ids in a snapshot still mean what they did. Another engine does not know that the
   * archive needs a schema or spec, so it may remove one and give its id to another.
   */
  boolean agreesWith(Layout layout, StoredSnapshot snapshot) {
    return hasSameSchema(layout, snapshot)
        && specs.stream().allMatch(then -> layout.specs().stream().allMatch(now -> fit(then, now)));
  }

  private boolean hasSameSchema(Layout layout, StoredSnapshot snapshot) {
    Integer id = snapshot.schemaId();
    Schema now = layout.schemaOf(snapshot);
    return id == null
        || (id == now.id()
            && schemas.stream().map(SchemaJson::write).anyMatch(SchemaJson.write(now)::equals));
  }

  private static boolean fit(PartitionSpec then, PartitionSpec now) {
    return now.id() != then.id() || now.fields().equals(then.fields());
  }

  ObjectNode json() {
    ObjectNode json = Json.object().put("table-uuid", tableUuid);
    ArrayNode groupList = json.putArray("groups");
    groups.forEach(
        group -> groupList.addObject().put("pack", group.pack).put("until", group.untilMillis));
    spans.stream().map(Span::json).forEach(json.putArray("spans")::add);
    ArrayNode momentList = json.putArray("moments");
    for (Archive.Moment moment : moments) {
      momentList
          .addObject()
          .put("from", moment.fromMillis())
          .put("until", moment.untilMillis())
          .set("snapshot", moment.snapshot().json());
    }
    schemas.stream().map(SchemaJson::write).forEach(json.putArray("schemas")::add);
    specs.stream().map(SpecJson::write).forEach(json.putArray("specs")::add);
    return json;
  }

  static PackHeader read(JsonNode json) {
    return new PackHeader(
        Json.text(json, "table-uuid"),
        list(
            json, "groups", group -> new Group(Span.packIn(group), Json.longValue(group, "until"))),
        list(json, "spans", Span::read),
        list(
            json,
            "moments",
            moment ->
                new Archive.Moment(
                    Json.longValue(moment, "from"),
                    Json.longValue(moment, "until"),
                    StoredSnapshot.read(Json.required(moment, "snapshot")))),
        list(json, "schemas", SchemaJson::read),
        list(json, "specs", SpecJson::read));
  }

  private static <T> List<T> list(JsonNode json, String name, Function<JsonNode, T> read) {
    return Json.array(json, name).valueStream().map(read).toList();
  }
}
