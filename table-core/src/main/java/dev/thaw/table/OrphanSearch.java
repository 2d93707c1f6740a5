package dev.thaw.table;

import dev.thaw.internal.operation.cleanup.OrphanFiles;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A search for the files in a table's folder that its metadata does not refer to, such as those of
 * a write that failed. It skips hidden files, links to folders, nested tables, and any file that
 * may be another table's.
 */
public final class OrphanSearch {
  private final TableHandle table;
  private @Nullable Instant olderThan;
  private @Nullable Instant pendingOlderThan;
  private @Nullable String location;

  OrphanSearch(TableHandle table) {
    this.table = table;
  }

  /**
   * Finds only files that were last modified before a time; by default, three days ago. A time
   * within the table's {@code gc.orphan-files.min-age-ms}, a day by default, is refused.
   */
  public OrphanSearch olderThan(Instant time) {
    olderThan = time;
    return this;
  }

  /**
   * An additional age limit for the data and delete files that Thaw wrote, since a checkpoint or
   * savepoint may hold them for a later commit. By default it is 30 days ago.
   */
  public OrphanSearch pendingOlderThan(Instant time) {
    pendingOlderThan = time;
    return this;
  }

  /** Searches this folder of the table, instead of its whole location. */
  public OrphanSearch location(String folder) {
    location = folder;
    return this;
  }

  /** Returns the orphans, sorted, and deletes nothing. */
  public List<String> find() {
    return table.explained(orphans()::find);
  }

  /** Deletes the orphans, and returns them. */
  public List<String> remove() {
    return table.explained(orphans()::remove);
  }

  private OrphanFiles orphans() {
    return new OrphanFiles(table, olderThan, pendingOlderThan, location);
  }
}
