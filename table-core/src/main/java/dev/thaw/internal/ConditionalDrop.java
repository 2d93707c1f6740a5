package dev.thaw.internal;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.snapshot.store.MetadataStore;
import java.util.function.Predicate;

/**
 * Undoes the creation of a table without losing what another writer commits to it meanwhile. Every
 * {@link Catalog} implements it.
 */
public interface ConditionalDrop {
  int ATTEMPTS = 5;

  /** Drops the table with its files, if it exists and its very last version passes the test. */
  static void run(Catalog catalog, TableName name, Predicate<MetadataStore.Version> mayDrop) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      if (!catalog.tableExists(name)) {
        return;
      }
      MetadataStore.Version last = TableAccess.handle(catalog.loadTable(name)).version();
      if (!mayDrop.test(last) || ((ConditionalDrop) catalog).dropIfCurrent(name, last)) {
        return;
      }
    }
    throw new CommitConflictException("It keeps changing. Stop its writers first.").inTable(name);
  }

  /** Returns false, and leaves the table as it is, if it has changed since {@code version}. */
  boolean dropIfCurrent(TableName name, MetadataStore.Version version);
}
