package dev.thaw.table;

import dev.thaw.internal.store.TableHandle;

/** A table's tags and branches, and the ways to move them. Each call is one commit. */
public final class Refs {
  private final TableHandle handle;

  Refs(TableHandle handle) {
    this.handle = handle;
  }

  /** Begins a tag: a lasting name for one snapshot. */
  public NewRef newTag(String name) {
    return new NewRef(handle, name, false);
  }

  /** Begins a branch: a line of commits beside {@code main}. */
  public NewRef newBranch(String name) {
    return new NewRef(handle, name, true);
  }
}
