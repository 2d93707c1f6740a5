package dev.thaw.internal.snapshot.commit;

import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;

/** A change to a table, as a function from one metadata to the next. */
@FunctionalInterface
public interface MetadataChange {
  /**
   * Validates and applies the change. It runs again on every attempt, also after one whose outcome
   * is unknown, so it must return {@code base} itself when the change is already there.
   */
  TableMetadata applyTo(TableMetadata base);

  /**
   * Called before each attempt, and may block briefly. Returns true to load the table again first.
   */
  default boolean waitsAt(TableMetadata base) {
    return false;
  }

  /**
   * Drops what the last {@link #applyTo} wrote. Called only when that was certainly not committed.
   */
  default void discardAttempt() {}

  /**
   * Forgets what the last {@link #applyTo} wrote, which may have been committed and must never be
   * dropped.
   */
  default void keepAttempt() {}

  /**
   * Whether the commit may return while old metadata files are being removed. The committer must
   * then call {@link TableHandle#awaitRemoval} before it ends.
   */
  default boolean leavesRemovalRunning() {
    return false;
  }

  /** Drops what was written for all attempts. Called only when none of them was committed. */
  default void abandon() {}
}
