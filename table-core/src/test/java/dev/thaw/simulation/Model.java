package dev.thaw.simulation;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import dev.thaw.error.ThawException;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestCache;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.io.Storage;
import dev.thaw.row.Change;
import dev.thaw.row.Row;
import dev.thaw.testing.Replay;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * What the table must hold, as a plain list of rows. It is told of each commit at the moment that
 * it takes effect, whatever the committer is told.
 */
final class Model {
  /** A change of rows that may take effect once at most. */
  static final class Intent {
    private final String name;
    private final UnaryOperator<List<Row>> change;
    private boolean landed;
    private boolean ruledOut;

    Intent(String name, UnaryOperator<List<Row>> change) {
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

    private List<Row> land(List<Row> rows) {
      assertFalse(landed, () -> name + " was committed twice");
      assertFalse(ruledOut, () -> name + " was committed after it was reported as failed");
      landed = true;
      return change.apply(rows);
    }
  }

  private final World world;
  private final Storage storage;
  private final ManifestCache manifests;
  private final List<List<Row>> states = new ArrayList<>(List.of(List.of()));
  private final Map<Long, List<Row>> rowsBySnapshot = new HashMap<>();
  private final Map<Long, Set<String>> filesBySnapshot = new HashMap<>();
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

  List<Row> rows() {
    return states.get(version());
  }

  List<Row> rowsOf(long snapshotId) {
    return rowsBySnapshot.get(snapshotId);
  }

  /** Whether an intent would have changed nothing at some time since a version. */
  boolean wasIdle(Intent intent, int since) {
    return states.subList(since, states.size()).stream()
        .anyMatch(rows -> Replay.counts(intent.change.apply(rows)).equals(Replay.counts(rows)));
  }

  void committed(String nextFile, Intent intent) {
    StoredSnapshot before = metadata.history().current();
    file = nextFile;
    metadata = MetadataReader.read(file, storage.readAll(file), metadata);
    StoredSnapshot after = metadata.history().current();
    if (after != null && (before == null || before.id() != after.id())) {
      states.add(intent == null ? rows() : intent.land(rows()));
      rowsBySnapshot.put(after.id(), rows());
      filesBySnapshot.put(after.id(), filesOf(after));
      world.scheduler().signal();
    }
    filesBySnapshot.keySet().retainAll(metadata.history().snapshots().keySet());
    world
        .trace()
        .add("table", Trace.Event.COMMIT, file + " " + (after == null ? "" : after.id()), rows());
  }

  void checkUnneeded(String location) {
    assertFalse(
        location.equals(file)
            || filesBySnapshot.values().stream().anyMatch(files -> files.contains(location)),
        () -> location + " is deleted while the table needs it");
  }

  private Set<String> filesOf(StoredSnapshot snapshot) {
    Set<String> files = new HashSet<>(Set.of(snapshot.manifestList()));
    try {
      for (Manifest manifest : manifests.readAllManifests(snapshot)) {
        files.add(manifest.location());
        manifests
            .liveEntries(manifest, metadata.layout())
            .forEach(entry -> files.add(entry.file().location()));
      }
    } catch (ThawException e) {
      throw new AssertionError("Snapshot " + snapshot.id() + " is committed unreadable", e);
    }
    files.forEach(
        name -> assertNotNull(world.disk().get(name), () -> name + " is committed, and gone"));
    return files;
  }

  /** The rows after a writer's changes. */
  List<Row> written(List<Row> before, List<Change> changes) {
    List<Row> rows = new ArrayList<>(before);
    for (Change change : changes) {
      rows.removeIf(row -> world.scenario().keyed() && row.get(0).equals(change.row().get(0)));
      if (change.kind().adds()) {
        rows.add(change.row());
      }
    }
    return rows;
  }
}
