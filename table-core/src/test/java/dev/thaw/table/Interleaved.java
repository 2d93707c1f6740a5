package dev.thaw.table;

import dev.thaw.error.StorageException;
import dev.thaw.testing.Warehouse;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Storage on which something else happens around one commit. */
final class Interleaved extends WatchedStorage {
  private static final long serialVersionUID = 1L;

  private transient @Nullable Runnable before;
  private transient @Nullable Runnable after;

  private Interleaved(@Nullable Runnable before, @Nullable Runnable after) {
    this.before = before;
    this.after = after;
  }

  /** The table, opened so that its next commit is overtaken by the action at the last moment. */
  static Table overtakenBy(Table table, Runnable action) {
    return Warehouse.reopen(table, new Interleaved(action, null));
  }

  /** The table, opened so that the action follows its next commit at once. */
  static Table followedBy(Table table, Runnable action) {
    return Warehouse.reopen(table, new Interleaved(null, action));
  }

  /** The table, opened so that its next commit happens, but seems to fail. */
  static Table losingReply(Table table) {
    return followedBy(
        table,
        () -> {
          throw new StorageException("create", "a file", new IOException("timed out"));
        });
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    Runnable first = before;
    Runnable last = after;
    before = null;
    after = null;
    if (first != null) {
      first.run();
    }
    boolean created = super.createIfAbsent(location, content);
    if (last != null) {
      last.run();
    }
    return created;
  }
}
