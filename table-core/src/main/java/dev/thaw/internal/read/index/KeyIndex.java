package dev.thaw.internal.read.index;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.deletes.HeldManifests;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.schema.Field;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Says where the rows with given keys are in one snapshot, and what they hold. It can move to any
 * other snapshot, and keeps all that it knows of the files that both have. Not thread-safe.
 *
 * <p>It indexes data files, which never change, and tracks their deleted rows separately. So
 * nothing in it can be stale, only missing, and what is missing is read from the table.
 */
public final class KeyIndex implements AutoCloseable {

  /** Receives matches in no particular order. It must not use the index. */
  public interface Visitor {
    /** {@code key} is the key's number in the list. */
    void found(int key, ManifestEntry file, IndexedRow row);
  }

  private final TableHandle table;
  private final IndexShape shape;
  private final Workspace workspace;
  private final HeldManifests manifests;
  private final LocalDisk disk;
  // By key fields. One has the shape's key. Others serve equality deletes on other columns.
  private final Map<List<Integer>, KeyLocator> locators = new LinkedHashMap<>();
  private Map<String, IndexedFile> files = Map.of();
  private DeleteTracker deletes;
  private @Nullable State state;
  private boolean usedBefore;

  /** {@code description} has all in the metadata that affects how a data file is read. */
  private record State(
      @Nullable StoredSnapshot snapshot,
      List<ManifestEntry> uncommitted,
      LiveFiles live,
      String description) {}

  public KeyIndex(TableHandle table, IndexShape shape, Workspace workspace) {
    this(table, shape, workspace, new HeldManifests(table.manifests(), shape.share()));
  }

  /** The manifests must include the files of the shape's share. */
  public KeyIndex(
      TableHandle table, IndexShape shape, Workspace workspace, HeldManifests manifests) {
    this.table = table;
    this.shape = shape;
    this.workspace = workspace;
    this.manifests = manifests;
    this.disk = new LocalDisk(table, workspace);
    this.deletes = newTracker();
  }

  public IndexShape shape() {
    return shape;
  }

  /** A null snapshot is the table without rows. Returns false if the index was there already. */
  public boolean moveTo(TableMetadata metadata, @Nullable StoredSnapshot snapshot) {
    return moveTo(metadata, snapshot, List.of());
  }

  /** Includes further data files. For one that the snapshot has too, its own entry counts. */
  public boolean moveTo(
      TableMetadata metadata, @Nullable StoredSnapshot snapshot, List<ManifestEntry> uncommitted) {
    String description =
        metadata.uuid() + " " + metadata.properties().find(TableProperty.NAME_MAPPING);
    if (state != null && !state.description().equals(description)) {
      close();
    } else if (state != null
        && Objects.equals(state.snapshot(), snapshot)
        && state.uncommitted().equals(uncommitted)) {
      return false;
    }
    forgettingAllOnFailure(
        () -> {
          LiveFiles live = new LiveFiles(table, metadata, manifests, snapshot, workspace);
          state = new State(snapshot, List.copyOf(uncommitted), live, description);
          Set<IndexedFile> renumbered = replaceFiles(live, uncommitted);
          locators.values().forEach(locator -> locator.setFiles(files.values(), live.files()));
          deletes.update(files, renumbered, live);
        });
    return true;
  }

  /** Returns the files whose sequence number has changed. */
  private Set<IndexedFile> replaceFiles(LiveFiles live, List<ManifestEntry> uncommitted) {
    Map<String, IndexedFile> next = new LinkedHashMap<>();
    Set<IndexedFile> renumbered = new HashSet<>();
    for (Collection<ManifestEntry> entries : List.of(live.data(), uncommitted)) {
      for (ManifestEntry entry : entries) {
        String location = entry.file().location();
        IndexedFile known = files.get(location);
        IndexedFile file = known != null && known.isFileOf(entry) ? known : new IndexedFile(entry);
        if (next.putIfAbsent(location, file) == null) {
          if (file.entry.dataSequence() != entry.dataSequence()) {
            renumbered.add(file);
          }
          file.entry = entry;
        }
      }
    }
    files = next;
    return renumbered;
  }

  /** Whether the snapshot itself has a data file. */
  public boolean isCommitted(String dataFile) {
    return state().live().find(dataFile) != null;
  }

  /**
   * Visits every live row that has one of the keys. The first call only searches the files that are
   * not indexed yet, since a single look-up would not repay indexing them.
   */
  public void find(KeyList keys, Visitor visitor) {
    KeyLocator locator = locator();
    List<IndexedFile> searched = tryListing(locator.unlistedFor(keys), usedBefore);
    usedBefore = true;
    locator.find(keys, searched, visitor);
  }

  /** Makes even the first look-up index the files that it needs. */
  public void expectManyLookups() {
    usedBefore = true;
  }

  /** Adds these files to the directory, and returns those that must be searched instead. */
  private List<IndexedFile> tryListing(List<IndexedFile> unlisted, boolean mayWrite) {
    if (unlisted.isEmpty()) {
      return unlisted;
    }
    List<IndexedFile> others = new ArrayList<>();
    forgettingAllOnFailure(
        () -> {
          deletes.load(unlisted, state().live());
          locator().expect(unlisted, state().live().files());
          unlisted.stream()
              .filter(file -> !locator().tryListing(file, mayWrite))
              .forEach(others::add);
        });
    return others;
  }

  /** The deleted positions of each of these files of the snapshot. They must not be modified. */
  public List<RoaringBitmap> deletedIn(List<ManifestEntry> dataFiles) {
    List<IndexedFile> wanted = dataFiles.stream().map(this::fileOf).toList();
    forgettingAllOnFailure(() -> deletes.load(wanted, state().live()));
    return wanted.stream().map(file -> requireNonNull(file.deleted)).toList();
  }

  /**
   * The stored columns of a file's rows at some positions, except rows that the shape leaves out.
   */
  public Cursor<Batch> rowsAt(ManifestEntry dataFile, RoaringBitmap positions) {
    return locator().rowsAt(fileOf(dataFile), positions);
  }

  /** Whether the file's rows are on local disk, perhaps from before a restart. */
  public boolean holds(ManifestEntry dataFile) {
    return locator().hasSegment(fileOf(dataFile));
  }

  private IndexedFile fileOf(ManifestEntry entry) {
    return requireNonNull(files.get(entry.file().location()), entry.file().location());
  }

  private State state() {
    return requireNonNull(state, "The index must be moved to a snapshot first");
  }

  private KeyLocator locator() {
    KeyLocator locator = locators.get(exactKeyOf(shape));
    return locator != null ? locator : newLocator(shape);
  }

  private KeyLocator newLocator(IndexShape of) {
    TableFiles tableFiles = state().live().files();
    SegmentedRows rows = new SegmentedRows(of, disk, tableFiles, state().description());
    KeyLocator locator =
        new KeyLocator(
            of, rows, new HashDirectory(disk, workspace.memoryBytes()), tableFiles.layout());
    locator.setFiles(files.values(), tableFiles);
    locators.put(exactKeyOf(of), locator);
    return locator;
  }

  /** The fields by which equality deletes may use a locator: none if its key is rounded. */
  private static List<Integer> exactKeyOf(IndexShape of) {
    return of.rounding().isNone() ? of.keyIds() : List.of();
  }

  private DeleteTracker newTracker() {
    return new DeleteTracker(
        new DeleteTracker.Locators() {
          @Override
          public @Nullable KeyLocator by(EqualityGroup group) {
            List<Integer> ids = group.fields().stream().map(Field::id).toList();
            KeyLocator locator = ids.equals(exactKeyOf(shape)) ? locator() : locators.get(ids);
            if (locator == null) {
              locator = newLocator(shape.positionsBy(ids, state().live().files().layout()));
            }
            // Once a date has become a timestamp, the same key has other bytes.
            return locator.shape().keys().signature().equals(group.signature()) ? locator : null;
          }

          @Override
          public Collection<KeyLocator> all() {
            return locators.values();
          }

          @Override
          public boolean isOnDisk(IndexedFile file) {
            return locator().hasSegment(file);
          }
        },
        workspace);
  }

  /** Work that was cut short may have left rows out. The segments on disk stay valid. */
  private void forgettingAllOnFailure(Runnable work) {
    try {
      work.run();
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** Frees its memory. It can then be moved to a snapshot again. */
  @Override
  public void close() {
    try (disk) {
      locators.values().forEach(KeyLocator::close);
    } finally {
      locators.clear();
      files = Map.of();
      deletes = newTracker();
      state = null;
    }
  }
}
