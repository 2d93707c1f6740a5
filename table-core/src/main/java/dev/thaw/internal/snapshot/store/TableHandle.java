package dev.thaw.internal.snapshot.store;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.StorageException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.snapshot.manifest.ManifestCache;
import dev.thaw.internal.snapshot.metadata.FormatVersions;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.storage.MovedStorage;
import dev.thaw.internal.storage.ReadAhead;
import dev.thaw.internal.storage.Request;
import dev.thaw.io.Storage;
import java.time.InstantSource;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An open table: its name, files and newest known metadata. Safe for several threads. */
public final class TableHandle {
  private final String name;
  private final MetadataStore store;
  private final Storage storage;
  private final OtherTables otherTables;
  private final ReadAhead reads;
  private final ManifestCache manifests;
  private final OldMetadataFiles oldMetadataFiles;
  private volatile MetadataStore.Version version;
  private volatile InstantSource clock = InstantSource.system();
  private volatile @Nullable Request<?> removal;
  private @Nullable HandleGroup group;
  private @Nullable String lastFileOfGroup;

  public TableHandle(
      String name,
      MetadataStore store,
      Storage storage,
      MetadataStore.Version version,
      OtherTables otherTables) {
    this.otherTables = otherTables;
    this.name = name;
    this.store = store;
    this.storage = storage;
    this.reads = new ReadAhead(storage);
    this.manifests = new ManifestCache(reads, () -> metadata().history());
    this.oldMetadataFiles = new OldMetadataFiles(storage, otherTables);
    this.version = version;
  }

  /**
   * Opens a table that was found by its folder or metadata file. A copy is read from its own files.
   */
  public static TableHandle foundAt(
      String name,
      MetadataStore store,
      Storage storage,
      MetadataStore.Version version,
      OtherTables otherTables) {
    TableHandle table = new TableHandle(name, store, storage, version, otherTables);
    return CopiedTables.isCopyWithFiles(version, storage) ? table.moved() : table;
  }

  /** The same table, read-only, with its files looked up beside its metadata. */
  public TableHandle moved() {
    if (storage instanceof MovedStorage) {
      return this;
    }
    Storage moved =
        new MovedStorage(storage, metadata().location(), CopiedTables.actualLocation(version));
    return new TableHandle(name, store, moved, version, OtherTables.NONE);
  }

  public String name() {
    return name;
  }

  public Storage storage() {
    return storage;
  }

  /** For the files that never change: manifests, data files and delete files. */
  public ReadAhead reads() {
    return reads;
  }

  /**
   * On remote storage, saves this process's handles that join under one name from fetching what
   * another of them has committed or read. They must reach the table with the same credentials.
   */
  public synchronized void joinGroup(String groupName) {
    if (reads.isRemote(version.file())) {
      group = HandleGroup.named(groupName + " " + metadata().uuid() + " " + name);
      reads.shareWith(group.files);
    }
  }

  public OtherTables otherTables() {
    return otherTables;
  }

  public ManifestCache manifests() {
    return manifests;
  }

  /** Simulates time, for the commits and clean-ups that go through this handle. */
  public void useClock(InstantSource newClock) {
    clock = newClock;
  }

  public long nowMillis() {
    return clock.millis();
  }

  /** Finishes the removal of old metadata files, if the table's properties ask for that. */
  public void sweepOldMetadataFiles() {
    if (store.writesMetadataFiles()) {
      checkTakesCommits();
      oldMetadataFiles.sweep(refreshVersion(), nowMillis());
    }
  }

  /** The metadata as of the last refresh or commit. */
  public TableMetadata metadata() {
    return version.metadata();
  }

  /** As {@link #metadata}, with its file. */
  public MetadataStore.Version version() {
    return version;
  }

  public TableMetadata refresh() {
    return refreshVersion().metadata();
  }

  public synchronized MetadataStore.Version refreshVersion() {
    return explained(
        () -> {
          MetadataStore.Version loaded = store.load(likelyVersion());
          if (loaded == null) {
            throw new NotFoundException(
                "It was dropped while it was in use, or renamed. Restart its jobs under the new"
                    + " name, or create it again and restart them without their state.");
          }
          checkSameTable(version.metadata().uuid(), loaded.metadata());
          version = loaded;
          return loaded;
        });
  }

  /** What the group has committed since the last load, or else the known version. */
  private MetadataStore.Version likelyVersion() {
    MetadataStore.Version committed = group == null ? null : group.committed;
    if (committed == null || committed.file().equals(lastFileOfGroup)) {
      return version;
    }
    lastFileOfGroup = committed.file();
    return committed;
  }

  /**
   * See {@link MetadataStore#swap}. Returns whether it happened. On remote storage, the removal of
   * old metadata files may still be running.
   */
  public synchronized boolean swap(MetadataStore.Version base, TableMetadata next) {
    checkNotMoved();
    MetadataStore.Version swapped =
        store.swap(base, next.following(base.metadata(), base.file(), nowMillis()));
    if (swapped != null) {
      version = swapped;
      if (group != null) {
        group.committed = swapped;
      }
      if (store.writesMetadataFiles()) {
        awaitRemoval();
        removal = oldMetadataFiles.startAfterCommit(base, swapped);
      }
    }
    return swapped != null;
  }

  /** Waits for what the last {@link #swap} left running, unless interrupted. */
  public void awaitRemoval() {
    Request<?> running = removal;
    try {
      if (running != null) {
        running.await();
      }
    } catch (StorageException interrupted) {
      // The commit has happened, and the thread stays interrupted.
    } catch (Error once) {
      removal = null;
      throw once;
    }
  }

  /** Fails unless Thaw can write rows to a table with this metadata. */
  public void checkWritable(TableMetadata metadata) {
    checkTakesCommits();
    explain(() -> FormatVersions.checkWritable(metadata));
  }

  /** Fails if the table was opened in a way that is read-only. */
  public void checkTakesCommits() {
    if (store instanceof PinnedFileStore) {
      throw PinnedFileStore.readOnly().inTable(name);
    } else if (store instanceof FolderStore) {
      explain(() -> Locations.checkAtomicCreate(version.file()));
    }
    checkNotMoved();
  }

  private void checkNotMoved() {
    if (store instanceof FolderStore && !CopiedTables.isAtRecordedLocation(version)) {
      throw CopiedTables.readOnly(version).inTable(name);
    } else if (storage instanceof MovedStorage) {
      throw MovedStorage.readOnly().inTable(name);
    }
  }

  /** Fails if the table is not the one that had this UUID. */
  public void checkSameTable(@Nullable String expectedUuid, TableMetadata metadata) {
    if (expectedUuid != null && !expectedUuid.equals(metadata.uuid())) {
      throw new NotFoundException(
              ("Its table UUID changed from %s to %s, so it was dropped and created again. Start"
                      + " anew, without the job's state.")
                  .formatted(expectedUuid, metadata.uuid()))
          .inTable(name);
    }
  }

  /** Runs work, and adds this table's name to the message of any failure. */
  public <T extends @Nullable Object> T explained(Supplier<T> work) {
    try {
      return work.get();
    } catch (ThawException e) {
      throw failed(e);
    }
  }

  /** As {@link #explained}, for work without a result. */
  public void explain(Runnable work) {
    try {
      work.run();
    } catch (ThawException e) {
      throw failed(e);
    }
  }

  private ThawException failed(ThawException e) {
    if (e instanceof CorruptFileException) {
      // The next read must see the file if it has been restored.
      reads.forget();
    }
    return e.inTable(name);
  }
}
