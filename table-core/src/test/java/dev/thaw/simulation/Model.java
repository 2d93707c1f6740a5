package dev.thaw.simulation;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import dev.thaw.error.ThawException;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.operation.refs.ArchivedRollback;
import dev.thaw.internal.snapshot.archive.Archive;
import dev.thaw.internal.snapshot.archive.ArchiveRoot;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestCache;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.PinnedFileStore;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.testing.Replay;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/**
 * What the table must hold, as a plain list of rows. It is told of each commit at the moment that
 * it takes effect, whatever the committer is told.
 */
final class Model {
  /** A change of rows that may take effect once at most. */
  static final class Intent {
    private final String name;
    private final UnaryOperator<Contents> change;
    private boolean landed;
    private boolean ruledOut;

    Intent(String name, UnaryOperator<Contents> change) {
      this.name = name;
      this.change = change;
    }

    boolean hasLanded() {
      return landed;
    }

    /** Its caller was told that it did not happen. */
    void ruleOut() {
      assertFalse(landed, () -> name + " was committed, and reported as failed");
      ruledOut = true;
    }

    private Contents land(Contents before) {
      assertFalse(landed, () -> name + " was committed twice");
      assertFalse(ruledOut, () -> name + " was committed after it was reported as failed");
      landed = true;
      return change.apply(before);
    }
  }

  private final World world;
  private final Storage storage;
  private final ManifestCache manifests;
  private final List<Contents> states = new ArrayList<>(List.of(Contents.EMPTY));
  private final Map<Long, Contents> contentsBySnapshot = new HashMap<>();
  private final Map<Long, Set<String>> filesBySnapshot = new HashMap<>();
  private final Map<Long, Set<String>> equalityDeletes = new HashMap<>();
  private final NavigableMap<Long, Long> currentSince = new TreeMap<>();
  private String file;
  private TableMetadata metadata;

  Model(World world, Storage storage, String file, TableMetadata metadata) {
    this.world = world;
    this.storage = storage;
    this.manifests = new ManifestCache(storage, () -> new History(Map.of(), Map.of(), List.of()));
    this.file = file;
    this.metadata = metadata;
  }

  String currentFile() {
    return file;
  }

  TableMetadata metadata() {
    return metadata;
  }

  /** Counts the changes of the current snapshot. */
  int version() {
    return states.size() - 1;
  }

  private Contents contents() {
    return states.get(version());
  }

  List<Row> rows() {
    return contents().rows();
  }

  List<Row> rowsOf(long snapshotId) {
    return contentsOf(snapshotId).rows();
  }

  Contents contentsOf(long snapshotId) {
    return contentsBySnapshot.get(snapshotId);
  }

  /** The id of each snapshot that has been current, by the time from which it was. */
  NavigableMap<Long, Long> currentSince() {
    return currentSince;
  }

  /** Whether the table has had these rows at some time since a version. */
  boolean hasHeld(List<Row> rows, int since) {
    return states.subList(since, states.size()).stream()
        .anyMatch(state -> state.isSameAs(state.withRows(rows)));
  }

  /** Whether an intent would have changed nothing at some time since a version. */
  boolean wasIdle(Intent intent, int since) {
    return states.subList(since, states.size()).stream()
        .anyMatch(state -> intent.change.apply(state).isSameAs(state));
  }

  void committed(String nextFile, Intent intent) {
    StoredSnapshot before = metadata.history().current();
    TableMetadata next = MetadataReader.read(nextFile, storage.readAll(nextFile), metadata);
    if (!Objects.equals(ArchiveRoot.in(metadata), ArchiveRoot.in(next))) {
      checkArchive();
    }
    file = nextFile;
    metadata = next;
    StoredSnapshot after = metadata.history().current();
    if (after != null && (before == null || before.id() != after.id())) {
      states.add(intent == null ? contents() : intent.land(contents()));
      boolean isNew = contentsBySnapshot.put(after.id(), contents()) == null;
      filesBySnapshot.put(after.id(), filesOf(after));
      List<History.LogEntry> log = metadata.history().log();
      currentSince.put(log.get(log.size() - 1).timestampMillis(), after.id());
      if (isNew
          && after.summary(ArchivedRollback.RESTORED) == null
          && metadata.properties().deletesByPosition()) {
        checkNoEqualityDeletes(before, after);
      }
      world.scheduler().signal();
    }
    filesBySnapshot.keySet().retainAll(metadata.history().snapshots().keySet());
    world
        .trace()
        .add("table", Trace.Event.COMMIT, file + " " + (after == null ? "" : after.id()), rows());
  }

  /**
   * Those from before a switch of the mode may stay until they are converted, or the next flush.
   */
  private void checkNoEqualityDeletes(StoredSnapshot before, StoredSnapshot after) {
    Set<String> left = new HashSet<>(equalityDeletes.get(after.id()));
    if (before != null && after.summary(SinkCommit.IDENTITY) == null) {
      left.removeAll(equalityDeletes.get(before.id()));
    }
    assertEquals(Set.of(), left, "The equality deletes of snapshot " + after.id());
  }

  /** Each snapshot that the archive offers must have the rows that the table had at its time. */
  void checkArchive() {
    MetadataStore store = new PinnedFileStore(storage, file);
    TableHandle table = new TableHandle("t", store, storage, store.load(null), OtherTables.NONE);
    for (Archive.Moment moment : new Archive(storage, metadata).moments().toList()) {
      long time = moment.untilMillis() - 1;
      long id = currentSince.floorEntry(time).getValue();
      assertEquals(id, moment.snapshot().id(), "The archived snapshot of " + time);
      if (Recall.ofTimes(time).addTo(table, metadata).history().find(id) != null) {
        List<Row> rows = TableAccess.table(table).newScan(id).rows().toList();
        assertEquals(Replay.counts(rowsOf(id)), Replay.counts(rows), "The archived snapshot " + id);
        world.trace().add("table", Trace.Event.ARCHIVE_READ, "" + id, rows);
      }
    }
  }

  void checkUnneeded(String location) {
    assertFalse(
        location.equals(file)
            || filesBySnapshot.values().stream().anyMatch(files -> files.contains(location)),
        () -> location + " is deleted while the table needs it");
  }

  private Set<String> filesOf(StoredSnapshot snapshot) {
    Set<String> files = new HashSet<>(Set.of(snapshot.manifestList()));
    DeletedKeyFiles.locationsIn(snapshot).forEach(files::add);
    Set<String> equalities = new HashSet<>();
    equalityDeletes.put(snapshot.id(), equalities);
    try {
      for (Manifest manifest : manifests.readAllManifests(snapshot)) {
        files.add(manifest.location());
        for (ManifestEntry entry : manifests.liveEntries(manifest, metadata.layout())) {
          files.add(entry.file().location());
          if (entry.file().content() == ContentFile.Content.EQUALITY_DELETES) {
            equalities.add(entry.file().location());
          }
        }
      }
    } catch (ThawException e) {
      throw new AssertionError("Snapshot " + snapshot.id() + " is committed unreadable", e);
    }
    files.forEach(
        name -> assertNotNull(world.disk().get(name), () -> name + " is committed, and gone"));
    return files;
  }
}
