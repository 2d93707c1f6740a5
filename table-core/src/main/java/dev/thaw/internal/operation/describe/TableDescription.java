package dev.thaw.internal.operation.describe;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.operation.compact.FileSizes;
import dev.thaw.internal.operation.stream.Lag;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.NamedConsumer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.HourlyTags;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.FileStatus;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Describes the newest version of a table as JSON, from its metadata alone. */
public final class TableDescription {
  /** The default number of small files that {@code rewrite_data_files} needs in a partition. */
  private static final int MIN_INPUT_FILES = 5;

  private TableDescription() {}

  /** Returns the object that {@code thaw describe --format json} prints. */
  public static ObjectNode of(TableHandle table) {
    MetadataStore.Version version = table.refreshVersion();
    TableMetadata metadata = version.metadata();
    Schema schema = metadata.schema();
    StoredSnapshot current = metadata.history().current();
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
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
    json.put("operation", current == null ? null : current.operation())
        .put(
            "seconds_since_commit",
            current == null
                ? null
                : Math.max(0, table.nowMillis() - current.timestampMillis()) / 1000);
    describeTimeTravel(json.putObject("time_travel"), table, metadata);
    describeHealth(json.putObject("health"), table, version);
    ArrayNode consumers = json.putArray("consumers");
    metadata.properties().values().keySet().stream()
        .filter(property -> property.startsWith(NamedConsumer.PROPERTY_PREFIX))
        .sorted()
        .map(property -> property.substring(NamedConsumer.PROPERTY_PREFIX.length()))
        .forEach(id -> describeConsumer(consumers.addObject(), id, metadata, table.nowMillis()));
    return json;
  }

  /** Every time from {@code complete_since} on can be read, and some from {@code oldest} on. */
  private static void describeTimeTravel(
      ObjectNode json, TableHandle table, TableMetadata metadata) {
    History history = metadata.history();
    List<History.LogEntry> log = history.log();
    Long complete = null;
    for (int i = log.size() - 1;
        i >= 0 && history.find(log.get(i).snapshotId()) != null && !history.lacksLogEntriesAfter(i);
        i--) {
      complete = log.get(i).timestampMillis();
    }
    NavigableSet<Long> known = new TreeSet<>(HourlyTags.in(history.refs()).keySet());
    log.stream()
        .filter(entry -> history.find(entry.snapshotId()) != null)
        .forEach(entry -> known.add(entry.timestampMillis()));
    if (complete != null) {
      complete = new Archive(table.storage(), metadata).extendBack(complete);
      known.add(complete);
    }
    json.put("oldest", known.isEmpty() ? null : time(known.first()))
        .put("complete_since", complete == null ? null : time(complete));
  }

  private static void describeHealth(
      ObjectNode json, TableHandle table, MetadataStore.Version version) {
    TableMetadata metadata = version.metadata();
    Map<ContentFile.Content, ObjectNode> totals = new EnumMap<>(ContentFile.Content.class);
    for (ContentFile.Content content : ContentFile.Content.values()) {
      ObjectNode total = json.putObject(content.name().toLowerCase(Locale.ROOT));
      totals.put(content, total.put("files", 0L).put("rows", 0L).put("bytes", 0L));
    }
    long smallBelow =
        FileSizes.around(metadata.properties().get(TableProperty.TARGET_FILE_SIZE)).min();
    Map<Partition, Long> small = new HashMap<>();
    List<Manifest> manifests = table.manifests().manifestsOf(metadata.history().current());
    for (Manifest manifest : manifests) {
      for (ManifestEntry entry : table.manifests().liveEntries(manifest, metadata.layout())) {
        ContentFile file = entry.file();
        ObjectNode total = Objects.requireNonNull(totals.get(file.content()));
        total.put("files", total.path("files").asLong() + 1);
        total.put("rows", total.path("rows").asLong() + file.recordCount());
        total.put("bytes", total.path("bytes").asLong() + file.sizeInBytes());
        if (!manifest.holdsDeletes() && file.sizeInBytes() < smallBelow) {
          small.merge(file.partition(), 1L, Long::sum);
        }
      }
    }
    long[] smallCounts = small.values().stream().mapToLong(count -> count).toArray();
    json.withObjectProperty("data")
        .put("small_files", LongStream.of(smallCounts).sum())
        .put("mergeable_files", LongStream.of(smallCounts).filter(n -> n >= MIN_INPUT_FILES).sum());
    // A catalog may not expose the metadata file.
    FileStatus file = version.file().isEmpty() ? null : table.storage().status(version.file());
    json.put("snapshots", metadata.history().snapshots().size())
        .put("manifests", manifests.size())
        .put("manifest_bytes", manifests.stream().mapToLong(Manifest::length).sum())
        .put("metadata_file_bytes", file == null ? null : file.length());
  }

  /** A consumer that cannot continue gets a problem instead of a lag, so the others still show. */
  private static void describeConsumer(
      ObjectNode json, String id, TableMetadata metadata, long now) {
    json.put("id", id);
    Stream.of("branch", "snapshot_id", "lag_snapshots", "lag_seconds", "heartbeat", "problem")
        .forEach(json::putNull);
    try {
      NamedConsumer.Entry entry = Objects.requireNonNull(new NamedConsumer(id).entryIn(metadata));
      json.put("heartbeat", time(entry.heartbeatMillis()));
      if (entry.hasExpired()) {
        json.put("problem", "It has expired, and keeps no snapshots.");
        return;
      }
      Lane slowest = Lane.slowest(entry.lanes());
      json.put("branch", slowest.layout().branch())
          .put("snapshot_id", slowest.position().snapshotId());
      Lag lag = Lag.of(metadata, new StepPlanner(slowest.layout().branch(), null), slowest);
      json.put("lag_snapshots", lag.snapshots()).put("lag_seconds", lag.secondsAt(now));
    } catch (ThawException e) {
      json.put("problem", e.getMessage());
    }
  }

  private static String time(long millis) {
    return DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
        Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC));
  }
}
