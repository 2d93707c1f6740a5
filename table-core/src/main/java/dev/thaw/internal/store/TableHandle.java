package dev.thaw.internal.store;

import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.manifest.ManifestCache;
import dev.thaw.internal.metadata.FormatVersions;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.path.Locations;
import dev.thaw.io.Storage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An open table: its name, files and newest known metadata. Safe for several threads. */
public final class TableHandle {
  private final String name;
  private final MetadataStore store;
  private final Storage storage;
  private final ManifestCache manifests;
  private volatile MetadataStore.Version version;

  public TableHandle(
      String name, MetadataStore store, Storage storage, MetadataStore.Version version) {
    this.name = name;
    this.store = store;
    this.storage = storage;
    this.manifests = new ManifestCache(storage);
    this.version = version;
  }

  /** The same table, read-only, with its files looked up beside its metadata. */
  public TableHandle moved() {
    String actualLocation = Locations.parent(Locations.parent(version.file()));
    return new TableHandle(
        name, store, new MovedStorage(storage, metadata().location(), actualLocation), version);
  }

  public String name() {
    return name;
  }

  public Storage storage() {
    return storage;
  }

  public ManifestCache manifests() {
    return manifests;
  }

  /** The metadata as of the last refresh or commit. */
  public TableMetadata metadata() {
    return version.metadata();
  }

  public TableMetadata refresh() {
    return refreshVersion().metadata();
  }

  public synchronized MetadataStore.Version refreshVersion() {
    return explained(
        () -> {
          MetadataStore.Version loaded = store.load(version);
          if (loaded == null) {
            throw new NotFoundException(
                "It was dropped while it was in use. Create it again, and restart its jobs without"
                    + " their state.");
          }
          checkSameTable(version.metadata().uuid(), loaded.metadata());
          version = loaded;
          return loaded;
        });
  }

  /** See {@link MetadataStore#swap}. Returns whether it happened. */
  public synchronized boolean swap(MetadataStore.Version base, TableMetadata next) {
    checkNotMoved();
    MetadataStore.Version swapped = store.swap(base, next.following(base.metadata(), base.file()));
    if (swapped != null) {
      version = swapped;
    }
    return swapped != null;
  }

  /** Fails unless Thaw can write rows to a table with this metadata. */
  public void checkWritable(TableMetadata metadata) {
    checkNotMoved();
    if (store instanceof PinnedFileStore) {
      throw PinnedFileStore.readOnly().inTable(name);
    }
    explain(() -> FormatVersions.checkWritable(metadata));
  }

  private void checkNotMoved() {
    if (storage instanceof MovedStorage) {
      throw MovedStorage.readOnly().inTable(name);
    }
  }

  /** Fails if the table is not the one that had this UUID. */
  public void checkSameTable(@Nullable String expectedUuid, TableMetadata metadata) {
    if (expectedUuid != null && !expectedUuid.equals(metadata.uuid())) {
      throw new NotFoundException(
              "Its table UUID changed from "
                  + expectedUuid
                  + " to "
                  + metadata.uuid()
                  + ", so it was dropped and created again. Start anew, without the job's state.")
          .inTable(name);
    }
  }

  /** Runs work so that its failures name this table. */
  public <T extends @Nullable Object> T explained(Supplier<T> work) {
    try {
      return work.get();
    } catch (ThawException e) {
      throw e.inTable(name);
    }
  }

  /** As {@link #explained}, for work without a result. */
  public void explain(Runnable work) {
    try {
      work.run();
    } catch (ThawException e) {
      throw e.inTable(name);
    }
  }
}
