package dev.thaw.table;

import dev.thaw.internal.store.TableHandle;

/** Changes to a table's schema and partitioning. */
public final class Alteration {
  final TableHandle table;

  Alteration(TableHandle table) {
    this.table = table;
  }
}
