package dev.thaw.table;

import dev.thaw.internal.store.TableHandle;

/** A table's metadata, as rows. */
public final class Inspection {
  final TableHandle table;

  Inspection(TableHandle table) {
    this.table = table;
  }
}
