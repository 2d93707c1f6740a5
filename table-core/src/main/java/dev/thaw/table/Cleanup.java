package dev.thaw.table;

import dev.thaw.internal.store.TableHandle;

/** Removes the history and files that a table no longer needs. */
public final class Cleanup {
  final TableHandle table;

  Cleanup(TableHandle table) {
    this.table = table;
  }
}
