package dev.thaw.cli.internal.describe;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.stream.Lag;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.table.Table;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;

/** All that {@code thaw describe} says of one version of a table, as JSON. */
public final class Description {
  private Description() {}

  public static ObjectNode of(Table table) {
    TableHandle handle = TableAccess.handle(table);
    MetadataStore.Version version = handle.refreshVersion();
    TableMetadata metadata = version.metadata();
    Schema schema = metadata.schema();
    StoredSnapshot current = metadata.history().current();
    ObjectNode json =
        JsonValues.object()
            .put("table", table.name())
            .put("location", metadata.location())
            .put("format_version", metadata.formatVersion())
            .put("snapshot_id", current == null ? null : current.id())
            .put("committed_at", current == null ? null : time(current.timestampMillis()))
            .put("partitioning", metadata.layout().spec().describe(schema));
    ArrayNode key = json.putArray("primary_key");
    schema.keyIds().forEach(id -> key.add(schema.nameOf(id)));
    ArrayNode columns = json.putArray("columns");
    for (Field column : schema.columns()) {
      columns
          .addObject()
          .put("name", column.name())
          .put("type", column.type().toString())
          .put("required", column.required())
          .put("comment", column.doc());
    }
    json.set("health", health(Health.of(handle, version)));
    ArrayNode consumers = json.putArray("consumers");
    metadata.properties().values().keySet().stream()
        .filter(property -> property.startsWith(NamedConsumer.PROPERTY_PREFIX))
        .sorted()
        .map(property -> property.substring(NamedConsumer.PROPERTY_PREFIX.length()))
        .forEach(id -> consumers.add(consumer(id, metadata, handle.nowMillis())));
    return json;
  }

  private static ObjectNode health(Health health) {
    ObjectNode json = JsonValues.object();
    tally(json.putObject("data"), health.data())
        .put("small_files", health.small())
        .put("mergeable_files", health.mergeable());
    tally(json.putObject("position_deletes"), health.positionDeletes());
    tally(json.putObject("equality_deletes"), health.equalityDeletes());
    return json.put("snapshots", health.snapshots())
        .put("manifests", health.manifests())
        .put("manifest_bytes", health.manifestBytes())
        .put("metadata_file_bytes", health.metadataFileBytes());
  }

  private static ObjectNode tally(ObjectNode json, Health.Tally tally) {
    return json.put("files", tally.files()).put("rows", tally.rows()).put("bytes", tally.bytes());
  }

  /** One that cannot go on has a problem in place of its lag, and hides nothing of the others. */
  private static ObjectNode consumer(String id, TableMetadata metadata, long now) {
    ObjectNode json = JsonValues.object().put("id", id);
    Stream.of("branch", "snapshot_id", "lag_snapshots", "lag_seconds", "heartbeat", "problem")
        .forEach(json::putNull);
    try {
      NamedConsumer.Entry entry = Objects.requireNonNull(new NamedConsumer(id).entryIn(metadata));
      json.put("heartbeat", time(entry.heartbeatMillis()));
      if (entry.hasExpired()) {
        return json.put("problem", "It has expired, and keeps no snapshots.");
      }
      Lane slowest = Collections.min(entry.lanes(), Comparator.comparingLong(Lane::steps));
      json.put("branch", slowest.layout().branch())
          .put("snapshot_id", slowest.position().snapshotId());
      Lag lag = Lag.of(metadata, new StepPlanner(slowest.layout().branch(), null), slowest);
      return json.put("lag_snapshots", lag.snapshots()).put("lag_seconds", lag.secondsAt(now));
    } catch (ThawException e) {
      return json.put("problem", e.getMessage());
    }
  }

  private static String time(long millis) {
    return JsonValues.scalar(Instant.ofEpochMilli(millis)).asText();
  }
}
