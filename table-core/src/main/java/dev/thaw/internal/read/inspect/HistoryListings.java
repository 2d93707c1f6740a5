package dev.thaw.internal.read.inspect;

import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.StoredRef;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The metadata tables that need only the metadata file. */
final class HistoryListings {
  private static final Type TEXT_MAP = ListingColumns.mapOf(Types.STRING, Types.STRING);

  private HistoryListings() {}

  static Listing snapshots(History history) {
    return new ListingColumns<StoredSnapshot>()
        .time("committed_at", StoredSnapshot::timestampMillis)
        .required("snapshot_id", Types.LONG, StoredSnapshot::id)
        .optional("parent_id", Types.LONG, StoredSnapshot::parentId)
        .optional("operation", Types.STRING, snapshot -> snapshot.summary("operation"))
        .optional("manifest_list", Types.STRING, StoredSnapshot::manifestList)
        .optional("summary", TEXT_MAP, HistoryListings::summaryOf)
        .over(() -> history.snapshots().values().stream().sorted(StoredSnapshot.COMMIT_ORDER));
  }

  private static @Nullable Map<String, String> summaryOf(StoredSnapshot snapshot) {
    Map<String, String> summary = new LinkedHashMap<>(snapshot.summary());
    summary.remove("operation");
    return snapshot.json().has("summary") ? summary : null;
  }

  static Listing log(History history) {
    Set<Long> ancestors =
        history.ancestry(history.current()).stream()
            .map(StoredSnapshot::id)
            .collect(Collectors.toSet());
    return new ListingColumns<History.LogEntry>()
        .time("made_current_at", History.LogEntry::timestampMillis)
        .required("snapshot_id", Types.LONG, History.LogEntry::snapshotId)
        .optional(
            "parent_id",
            Types.LONG,
            entry ->
                Optional.ofNullable(history.find(entry.snapshotId()))
                    .map(StoredSnapshot::parentId)
                    .orElse(null))
        .required(
            "is_current_ancestor", Types.BOOLEAN, entry -> ancestors.contains(entry.snapshotId()))
        .over(history.log()::stream);
  }

  static Listing refs(History history) {
    return new ListingColumns<Map.Entry<String, StoredRef>>()
        .required("name", Types.STRING, Map.Entry::getKey)
        .required("type", Types.STRING, ref -> ref.getValue().isBranch() ? "BRANCH" : "TAG")
        .required("snapshot_id", Types.LONG, ref -> ref.getValue().snapshotId())
        .optional("max_reference_age_in_ms", Types.LONG, ref -> ref.getValue().maxRefAgeMillis())
        .optional("min_snapshots_to_keep", Types.INT, ref -> ref.getValue().minSnapshotsToKeep())
        .optional(
            "max_snapshot_age_in_ms", Types.LONG, ref -> ref.getValue().maxSnapshotAgeMillis())
        .over(() -> new TreeMap<>(history.refs()).entrySet().stream());
  }

  static Listing metadata(InspectedVersion version) {
    return new ListingColumns<TableMetadata>()
        .optional(
            "current_snapshot_id",
            Types.LONG,
            table ->
                Optional.ofNullable(table.history().current()).map(StoredSnapshot::id).orElse(null))
        .required("location", Types.STRING, TableMetadata::location)
        .required("format_version", Types.INT, TableMetadata::formatVersion)
        .required("schema_id", Types.INT, table -> table.schema().id())
        .required("schema", Types.STRING, table -> table.schema().struct().toString())
        .required(
            "primary_key",
            ListingColumns.listOf(Types.STRING),
            table -> table.schema().keyIds().stream().map(table.schema()::nameOf).toList())
        .required("spec_id", Types.INT, table -> table.layout().spec().id())
        .required(
            "partition_spec", Types.STRING, table -> table.layout().spec().describe(table.schema()))
        .optional("table_uuid", Types.STRING, TableMetadata::uuid)
        .time("last_updated_at", TableMetadata::lastUpdatedMillis)
        .required("last_sequence_number", Types.LONG, TableMetadata::lastSequenceNumber)
        .required("metadata_file", Types.STRING, table -> version.metadataFile())
        .required("properties", TEXT_MAP, table -> new TreeMap<>(table.properties().values()))
        .over(() -> Stream.of(version.metadata()));
  }
}
