package dev.thaw.internal.metastore;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.snapshot.store.MetadataStore;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Undoes the creation of a table without losing what another writer commits to it meanwhile. Every
 * {@code Catalog} implements it.
 */
public interface ConditionalDrop {
  int ATTEMPTS = 5;

  /** Drops the table with its files, if it exists and its very last version passes the test. */
  default void dropIf(String database, String table, Predicate<MetadataStore.Version> mayDrop) {
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      MetadataStore.Version last = currentVersion(database, table);
      if (last == null || !mayDrop.test(last) || dropIfCurrent(database, table, last)) {
        return;
      }
    }
    throw new CommitConflictException("It keeps changing. Stop its writers first.")
        .inTable(database + "." + table);
  }

  /** Null if there is no such table. */
  MetadataStore.@Nullable Version currentVersion(String database, String table);

  /** Returns false, and leaves the table as it is, if it has changed since {@code version}. */
  boolean dropIfCurrent(String database, String table, MetadataStore.Version version);
}
