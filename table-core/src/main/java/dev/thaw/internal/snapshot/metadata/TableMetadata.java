package dev.thaw.internal.snapshot.metadata;

import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One immutable version of a table.
 *
 * @param uuid null only in old tables of format version 1
 * @param nextRowId the next unused row id, from format version 3
 * @param previousFiles earlier metadata files, oldest first
 */
public record TableMetadata(
    int formatVersion,
    @Nullable String uuid,
    String location,
    long lastSequenceNumber,
    long lastUpdatedMillis,
    long nextRowId,
    Layout layout,
    History history,
    TableProperties properties,
    List<PreviousFile> previousFiles) {
  public static final int NEWEST_FORMAT_VERSION = 3;

  /** An entry of the metadata log. */
  public record PreviousFile(long timestampMillis, String location) {
    private static final Pattern FIRST = Pattern.compile("(v1\\.|00000-).*");

    /** Whether its name is that of a table's first version. */
    public boolean isFirst() {
      return FIRST.matcher(Locations.name(location)).matches();
    }
  }

  /** The first version of a table. The property {@code format-version} is taken out and applied. */
  public static TableMetadata create(
      String location, Schema schema, PartitionSpec spec, Map<String, String> properties) {
    Map<String, String> stored = new LinkedHashMap<>(properties);
    new TreeMap<>(TableProperty.OF_NEW_TABLE).forEach(stored::putIfAbsent);
    stored.remove(TableProperty.FORMAT_VERSION.key());
    int formatVersion = formatVersionFor(properties);
    schema.struct().fields().forEach(FormatVersions::checkNesting);
    FormatVersions.checkFields(schema.struct(), formatVersion);
    for (PartitionField field : spec.fields()) {
      if (schema
          .findField(field.sourceId())
          .filter(source -> field.transform().accepts(source.type()))
          .isEmpty()) {
        throw new InvalidInputException(
            "Partition field '"
                + field.name()
                + "' fits no column of the schema. Build the spec from this table's schema.");
      }
    }
    return new TableMetadata(
        formatVersion,
        UniqueIds.next().toString(),
        location,
        0,
        System.currentTimeMillis(),
        0,
        Layout.of(schema, spec),
        History.EMPTY,
        new TableProperties(stored),
        List.of());
  }

  /** The format version of a new table with these properties. */
  public static int formatVersionFor(Map<String, String> properties) {
    return FormatVersions.parseWritable(
        new TableProperties(properties).get(TableProperty.FORMAT_VERSION));
  }

  /** Parses the content of a metadata file, plain or gzipped. Errors name {@code file}. */
  public static TableMetadata parse(String file, byte[] content) {
    return MetadataReader.read(file, content);
  }

  /** The content of a metadata file. */
  public byte[] toBytes(boolean gzip) {
    return gzip ? MetadataWriter.writeGzipped(this) : MetadataWriter.write(this);
  }

  /** Where new manifests and metadata files go. */
  public String metadataFolder() {
    return properties.get(TableProperty.METADATA_PATH, Locations.child(location, "metadata"));
  }

  public Schema schema() {
    return layout.schema();
  }

  /** As in Iceberg, a tag is read with its snapshot's schema and a branch with the current one. */
  public Schema schemaOfRef(String name) {
    return history.isBranch(name) ? schema() : layout.schemaOf(history.ref(name));
  }

  /** Now, or later if another writer's clock is ahead: times in the logs must not go back. */
  public long nextTimestamp(long nowMillis) {
    List<History.LogEntry> log = history.log();
    long afterLog = log.isEmpty() ? 0 : log.get(log.size() - 1).timestampMillis() + 1;
    return Math.max(nowMillis, Math.max(lastUpdatedMillis, afterLog));
  }

  /** With no branch, the snapshot is only staged. */
  public TableMetadata withSnapshot(
      StoredSnapshot snapshot, @Nullable String branch, long assignedRowIds) {
    return new TableMetadata(
        formatVersion,
        uuid,
        location,
        snapshot.sequenceNumber(),
        snapshot.timestampMillis(),
        nextRowId + assignedRowIds,
        layout,
        history.with(snapshot, branch),
        properties,
        previousFiles);
  }

  public TableMetadata withLayout(Layout newLayout) {
    return with(newLayout, history, properties);
  }

  public TableMetadata withHistory(History newHistory) {
    return with(layout, newHistory, properties);
  }

  public TableMetadata withRefs(Map<String, StoredRef> refs) {
    return refs.equals(history.refs())
        ? this
        : with(layout, new History(history.snapshots(), refs, history.log()), properties);
  }

  /** For reading a staged snapshot as if it were the head of its branch. Drops all other refs. */
  public TableMetadata withOnlyBranch(String branch, long snapshotId) {
    return withRefs(Map.of(branch, StoredRef.of(snapshotId, true)));
  }

  public TableMetadata withProperties(Map<String, String> values) {
    return values.equals(properties.values())
        ? this
        : with(layout, history, new TableProperties(values));
  }

  /** Null removes the property. */
  public TableMetadata withProperty(String key, @Nullable String value) {
    Map<String, String> values = new LinkedHashMap<>(properties.values());
    values.compute(key, (same, old) -> value);
    return withProperties(values);
  }

  private TableMetadata with(Layout newLayout, History newHistory, TableProperties newProperties) {
    return new TableMetadata(
        formatVersion,
        uuid,
        location,
        lastSequenceNumber,
        lastUpdatedMillis,
        nextRowId,
        newLayout,
        newHistory,
        newProperties,
        previousFiles);
  }

  /** Raises the format version. No file is rewritten. */
  public TableMetadata upgradedTo(int version) {
    if (version < formatVersion) {
      throw new InvalidInputException(
          "Format version %s cannot be lowered to %s. Copy the rows into a new table instead."
              .formatted(formatVersion, version));
    }
    return version == formatVersion
        ? this
        : new TableMetadata(
            version,
            uuid == null ? UniqueIds.next().toString() : uuid,
            location,
            lastSequenceNumber,
            lastUpdatedMillis,
            nextRowId,
            layout,
            history,
            properties,
            previousFiles);
  }

  /** Stamps this as the version that follows {@code base}, which is stored at {@code baseFile}. */
  public TableMetadata following(TableMetadata base, String baseFile, long nowMillis) {
    List<PreviousFile> files = new ArrayList<>(base.previousFiles);
    files.add(new PreviousFile(base.lastUpdatedMillis, baseFile));
    long most = Math.max(1, properties.get(TableProperty.PREVIOUS_VERSIONS));
    List<PreviousFile> kept = files.stream().skip(Math.max(0, files.size() - most)).toList();
    return new TableMetadata(
        formatVersion,
        uuid,
        location,
        lastSequenceNumber,
        Math.max(lastUpdatedMillis, base.nextTimestamp(nowMillis)),
        nextRowId,
        layout,
        history,
        properties,
        kept);
  }
}
