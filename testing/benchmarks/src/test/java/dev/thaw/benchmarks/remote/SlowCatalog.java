package dev.thaw.benchmarks.remote;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.table.Table;
import dev.thaw.testing.CountingStore;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/** One table of a catalog that works as the JDBC catalog does, and is as far away as the store. */
final class SlowCatalog implements MetadataStore, OtherTables {
  private static final long LATENCY_MILLIS = 30;
  private static final long BYTES_PER_MILLI = 100_000;

  private final CountingStore store;
  private volatile boolean slow;
  private String current = "";

  SlowCatalog(CountingStore store, TableMetadata first) {
    this.store = store;
    swap(null, first);
  }

  /** Until this call, the catalog and the store answer at once. */
  void slowDown() {
    slow = true;
    store.delay(this::roundTrip);
  }

  /** Takes as long as a request that moves this many bytes. */
  private void roundTrip(int bytes) {
    try {
      Thread.sleep(slow ? LATENCY_MILLIS + bytes / BYTES_PER_MILLI : 0);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  /** The table with nothing cached. */
  Table open() {
    return TableAccess.table(new TableHandle("t", this, store, load(null), this));
  }

  @Override
  public Version load(@Nullable Version known) {
    roundTrip(0);
    return known != null && known.file().equals(current)
        ? known
        : Version.ofUniqueFile(
            MetadataReader.read(current, store.readAll(current)), current, Map.of());
  }

  /** The benchmark has one writer at a time, so no swap is rejected. */
  @Override
  public Version swap(@Nullable Version base, TableMetadata next) {
    String file = next.metadataFolder() + "/0-" + UUID.randomUUID() + ".metadata.json";
    store.write(file, next.toBytes(false));
    roundTrip(0);
    current = file;
    return Version.ofUniqueFile(next, file, Map.of());
  }

  @Override
  public List<Entry> list() {
    roundTrip(0);
    return List.of();
  }
}
