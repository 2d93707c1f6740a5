package dev.thaw.internal.operation.cleanup;

import dev.thaw.error.ThawException;
import dev.thaw.internal.base.path.FileIdentities;
import dev.thaw.internal.snapshot.store.MetadataStore;
import dev.thaw.internal.snapshot.store.OtherTables;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The other tables of a catalog that match a predicate, by name.
 *
 * @param unreadable the tables that could not be tested
 */
public record CatalogSearch(Map<String, MetadataStore.Version> found, Set<String> unreadable) {
  private static final Logger LOG = LoggerFactory.getLogger(CatalogSearch.class);

  /** The table's other names in its catalog. */
  public static CatalogSearch forAliases(OtherTables catalog, MetadataStore.Version table) {
    return of(catalog.listPossibleAliases(table), other -> isSameTable(table, other));
  }

  static CatalogSearch of(List<OtherTables.Entry> tables, Predicate<MetadataStore.Version> test) {
    Map<String, MetadataStore.Version> found = new TreeMap<>();
    Set<String> unreadable = new HashSet<>();
    for (OtherTables.Entry table : tables) {
      try {
        MetadataStore.Version version = table.load().get();
        if (version != null && test.test(version)) {
          found.put(table.name(), version);
        }
      } catch (ThawException e) {
        LOG.warn("Cannot tell which files {} uses: {}", table.name(), e.getMessage());
        unreadable.add(table.name());
      }
    }
    return new CatalogSearch(found, unreadable);
  }

  boolean complete() {
    return unreadable.isEmpty();
  }

  /** Old tables of format version 1 have no UUID. */
  static boolean isSameTable(MetadataStore.Version one, MetadataStore.Version other) {
    String uuid = one.metadata().uuid();
    return (uuid == null || other.metadata().uuid() == null)
        ? FileIdentities.isSameFolder(one.metadata().location(), other.metadata().location())
        : uuid.equalsIgnoreCase(other.metadata().uuid());
  }
}
