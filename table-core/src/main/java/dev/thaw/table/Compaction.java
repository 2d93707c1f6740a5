package dev.thaw.table;

import dev.thaw.internal.store.TableHandle;

/** Rewrites a table's files without changing its rows. */
public final class Compaction {
  final TableHandle table;

  Compaction(TableHandle table) {
    this.table = table;
  }
}
