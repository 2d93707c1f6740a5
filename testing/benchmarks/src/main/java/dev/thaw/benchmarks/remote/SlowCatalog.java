package dev.thaw.benchmarks.remote;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.snapshot.metadata.MetadataReader;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.table.Table;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** One table of a catalog that works as the JDBC catalog does, and is as far away as the store. */
final class SlowCatalog implements MetadataStore, OtherTables {
  private final SlowStore store;
  private String current = "";

  SlowCatalog(SlowStore store, TableMetadata first) {
    this.store = store;
    swap(null, first);
  }

  /** The table with nothing cached. */
  Table open() {
    return TableAccess.table(new TableHandle("t", this, store, load(null), this));
  }

  @Override
  public Version load(@Nullable Version known) {
    store.roundTrip(0);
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
    store.roundTrip(0);
    current = file;
    return Version.ofUniqueFile(next, file, Map.of());
  }

  @Override
  public List<Entry> list() {
    store.roundTrip(0);
    return List.of();
  }
}
