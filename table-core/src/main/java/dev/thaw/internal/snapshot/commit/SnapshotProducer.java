package dev.thaw.internal.snapshot.commit;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.error.CommitConflictException;
import dev.thaw.error.MissingFileException;
import dev.thaw.internal.base.json.Json;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.base.path.OwnedIds;
import dev.thaw.internal.base.path.UniqueIds;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.ManifestLists;
import dev.thaw.internal.snapshot.manifest.ManifestWriter;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.UniqueKeyMark;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.internal.storage.Uploads;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Adds one snapshot to a branch. The snapshot id is the same in every attempt, so after a lost
 * reply the next attempt can tell whether the last one was committed.
 */
public final class SnapshotProducer {
  private final TableHandle table;
  private final CommitTarget destination;
  private final long snapshotId;
  private final Uploads uploads;
  private final List<String> attemptFiles = new ArrayList<>();
  private final Set<Long> sequencesInDoubt = new HashSet<>();
  private final ManifestFilter filter;
  private boolean reuses;
  private long attemptSequence = -1;
  private boolean filesChecked;

  public SnapshotProducer(TableHandle table, CommitTarget destination) {
    this(table, destination, UniqueIds.next());
  }

  /**
   * Producers with the same {@code identity} make the same snapshot id, and so find each other's
   * commit.
   */
  public SnapshotProducer(TableHandle table, CommitTarget destination, UUID identity) {
    this.table = table;
    this.destination = destination;
    this.uploads = new Uploads(table.storage(), table.reads()::remember);
    this.filter = new ManifestFilter(table, this::write);
    this.snapshotId =
        (identity.getMostSignificantBits() ^ identity.getLeastSignificantBits()) & Long.MAX_VALUE;
  }

  /** This producer's snapshot, if the metadata has it. */
  public @Nullable StoredSnapshot findIn(TableMetadata metadata) {
    return metadata.history().find(snapshotId);
  }

  /** For a caller that knows from elsewhere that no attempt so far was committed. */
  public void ruleOutEarlierAttempts() {
    sequencesInDoubt.clear();
  }

  /**
   * A missing snapshot may have been committed and expired since. An attempt has failed only if its
   * sequence number is still free, or is another snapshot's.
   */
  private void checkNotCommitted(TableMetadata base) {
    for (long sequence : sequencesInDoubt) {
      if (sequence <= base.lastSequenceNumber()
          && base.history().snapshots().values().stream()
              .noneMatch(snapshot -> snapshot.sequenceNumber() == sequence)) {
        throw new CommitConflictException(
            "The commit is not repeated, since a snapshot that may have been its own has expired.");
      }
    }
    sequencesInDoubt.removeIf(sequence -> sequence <= base.lastSequenceNumber());
  }

  /** For a caller whose own new files are to be uploaded side by side with the manifests. */
  public Uploads uploads() {
    return uploads;
  }

  /** Writes the snapshot's manifests and returns the metadata that has it. */
  public TableMetadata apply(TableMetadata base, FileChanges changes) {
    table.checkWritable(base);
    checkFilesExist(changes.added());
    TableMetadata next = uploads.together(() -> writeSnapshot(base, changes));
    if (reuses) {
      attemptFiles.removeAll(filter.keep());
    }
    return next;
  }

  /**
   * For a commit that removes many files; see {@link ManifestFilter}. If it ends without a
   * snapshot, the caller must call {@link #abandon}.
   */
  public void reuseManifests() {
    reuses = true;
  }

  public void abandon() {
    filter.discard();
  }

  private TableMetadata writeSnapshot(TableMetadata base, FileChanges changes) {
    StoredSnapshot parent = destination.parentIn(base);
    ManifestWriter writer = manifestWriter(base);
    List<Manifest> inherited = table.manifests().manifestsOf(parent);
    FileChanges all =
        new MarkerFiles(table, uploads, base, inherited, attemptFiles::add).addTo(changes);
    Map<ManifestKind, List<ManifestEntry>> added = entriesOfAdded(writer, all);
    List<Manifest> kept = filter.withoutRemoved(writer, inherited, all.removed(), added);
    List<Manifest> manifests = new ArrayList<>();
    added.values().forEach(entries -> manifests.add(write(writer, entries)));
    manifests.addAll(merged(writer, kept));
    return withSnapshot(writer, parent, all, manifests);
  }

  /** For a caller that makes sure by itself that the files to add still exist. */
  public void skipFileCheck() {
    filesChecked = true;
  }

  /** Checks only in the first attempt, since retries follow closely. */
  private void checkFilesExist(List<ContentFile> added) {
    String missing = filesChecked ? null : PendingFiles.findMissing(uploads.settled(), added);
    if (missing == null) {
      filesChecked = true;
    } else if (findIn(table.refresh()) != null) {
      // Another attempt of this task has just committed, and deleted the files that it left out.
      throw new MissingFileException(missing, null);
    } else {
      throw new CommitConflictException(
          "The new file "
              + missing
              + " is gone, perhaps removed as an orphan, so nothing was committed. Run it again,"
              + " and give other engines' remove_orphan_files an 'older_than' before the start of"
              + " any running job.");
    }
  }

  /** Adds a snapshot that has the same files as its parent, in these manifests. */
  TableMetadata applyManifests(
      TableMetadata base, List<Manifest> manifests, Map<String, String> summary) {
    ManifestWriter writer = manifestWriter(base);
    return withSnapshot(
        writer,
        destination.parentIn(base),
        new FileChanges("replace", List.of(), List.of(), summary, Map.of()),
        filter.withoutRemoved(writer, manifests, List.of(), Map.of()));
  }

  /** Adds a snapshot that has the same files as its parent, and no entry for any removed file. */
  public TableMetadata applyWithoutRemovedEntries(TableMetadata base) {
    ManifestWriter writer = manifestWriter(base);
    List<Manifest> manifests = new ArrayList<>();
    for (Manifest manifest : table.manifests().manifestsOf(destination.parentIn(base))) {
      manifests.add(
          manifest.counts() == null || manifest.counts().deletedFiles() == 0
              ? manifest
              : write(
                  writer,
                  entriesOf(writer, manifest).stream().map(ManifestEntry::asExisting).toList()));
    }
    return applyManifests(base, manifests, Map.of());
  }

  ManifestWriter manifestWriter(TableMetadata base) {
    return new ManifestWriter(uploads, base, snapshotId, base.lastSequenceNumber() + 1);
  }

  private TableMetadata withSnapshot(
      ManifestWriter writer,
      @Nullable StoredSnapshot parent,
      FileChanges changes,
      List<Manifest> manifests) {
    TableMetadata base = writer.table();
    checkNotCommitted(base);
    attemptSequence = writer.sequenceNumber();
    ObjectNode json =
        Json.object()
            .put("sequence-number", writer.sequenceNumber())
            .put("snapshot-id", snapshotId);
    if (parent != null) {
      json.put("parent-snapshot-id", parent.id());
    }
    json.put("timestamp-ms", base.nextTimestamp(table.nowMillis()));
    ObjectNode summary = json.putObject("summary");
    SnapshotSummary.of(changes, parent, manifests.size()).forEach(summary::put);
    destination.summaryAfter(parent).forEach(summary::put);
    UniqueKeyMark.after(base, parent).forEach(summary::put);
    carryDeletedKeys(summary, base, parent);
    json.put("manifest-list", newFile(base, "snap-" + snapshotId + "-" + newFileId(base)))
        .put("schema-id", base.schema().id());
    long assignedRowIds = 0;
    if (base.formatVersion() >= 3) {
      assignedRowIds = assignRowIds(manifests, base.nextRowId());
      json.put("first-row-id", base.nextRowId()).put("added-rows", assignedRowIds);
    }
    StoredSnapshot snapshot = StoredSnapshot.read(json);
    ManifestLists.write(uploads, base.formatVersion(), snapshot, manifests);
    table.manifests().remember(snapshot, List.copyOf(manifests));
    String wapId = destination.wapId();
    return wapId == null
        ? DeletedKeyFiles.copyToProperties(
            base.withSnapshot(snapshot, destination.branch(), assignedRowIds))
        : StagedWrites.withLast(
            base.withSnapshot(snapshot, null, assignedRowIds), wapId, snapshotId);
  }

  /** A snapshot keeps its parent's list unless its changes give another, which may be empty. */
  private void carryDeletedKeys(
      ObjectNode summary, TableMetadata base, @Nullable StoredSnapshot parent) {
    JsonNode given = summary.remove(DeletedKeyFiles.SUMMARY_KEY);
    String list =
        given != null
            ? given.asText()
            : DeletedKeyFiles.at(base, destination.branch(), parent, table.nowMillis()).text();
    if (!list.isEmpty()) {
      summary.put(DeletedKeyFiles.SUMMARY_KEY, list);
    }
  }

  /** See {@link MetadataChange#discardAttempt}. */
  public void discardAttempt() {
    UnusedFiles.delete(table.storage(), attemptFiles);
    attemptFiles.clear();
    attemptSequence = -1;
  }

  /** See {@link MetadataChange#keepAttempt}. */
  public void keepAttempt() {
    if (attemptSequence >= 0) {
      sequencesInDoubt.add(attemptSequence);
    }
    attemptSequence = -1;
    attemptFiles.clear();
    filter.forget();
  }

  private Map<ManifestKind, List<ManifestEntry>> entriesOfAdded(
      ManifestWriter writer, FileChanges changes) {
    Map<ManifestKind, List<ManifestEntry>> byKind = new LinkedHashMap<>();
    for (ContentFile file : changes.added()) {
      byKind
          .computeIfAbsent(ManifestKind.of(file), kind -> new ArrayList<>())
          .add(
              new ManifestEntry(
                  ManifestEntry.Status.ADDED,
                  snapshotId,
                  changes.keptSequences().getOrDefault(file.identity(), writer.sequenceNumber()),
                  writer.sequenceNumber(),
                  file));
    }
    return byKind;
  }

  private List<Manifest> merged(ManifestWriter writer, List<Manifest> manifests) {
    // This snapshot's own manifests record what it removed, and merging would drop that.
    List<Manifest> older =
        manifests.stream().filter(manifest -> manifest.addedSnapshotId() != snapshotId).toList();
    List<Manifest> result = new ArrayList<>(manifests);
    for (List<Manifest> group : ManifestMerging.plan(older, writer.table())) {
      result.removeAll(new HashSet<>(group));
      result.add(
          write(
              writer,
              table
                  .manifests()
                  .fetching(group)
                  .flatMap(manifest -> entriesOf(writer, manifest).stream())
                  .map(ManifestEntry::asExisting)
                  .toList()));
    }
    return result;
  }

  /**
   * Gives a range of row ids to each data manifest that has none, and returns how many that took.
   */
  private static long assignRowIds(List<Manifest> manifests, long firstRowId) {
    long next = firstRowId;
    for (int i = 0; i < manifests.size(); i++) {
      Manifest manifest = manifests.get(i);
      if (!manifest.holdsDeletes() && manifest.firstRowId() == null) {
        manifests.set(i, manifest.withFirstRowId(next));
        next += requireNonNull(manifest.counts()).liveRows();
      }
    }
    return next - firstRowId;
  }

  private List<ManifestEntry> entriesOf(ManifestWriter writer, Manifest manifest) {
    return table.manifests().liveEntriesWithMarkers(manifest, writer.table().layout());
  }

  private Manifest write(ManifestWriter writer, List<ManifestEntry> entries) {
    return writer.write(
        newFile(writer.table(), newFileId(writer.table()) + "-m" + attemptFiles.size()), entries);
  }

  private String newFile(TableMetadata base, String name) {
    String location = locationOf(base, name);
    attemptFiles.add(location);
    return location;
  }

  static UUID newFileId(TableMetadata base) {
    return OwnedIds.next(requireNonNull(base.uuid()));
  }

  static String locationOf(TableMetadata base, String name) {
    return Locations.child(base.metadataFolder(), name + ".avro");
  }
}
