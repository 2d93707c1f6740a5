package dev.thaw.table;

import dev.thaw.internal.store.TableHandle;

/** A table's tags and branches, and the ways to move them. */
public final class Refs {
  final TableHandle table;

  Refs(TableHandle table) {
    this.table = table;
  }
}
