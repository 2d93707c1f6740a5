package dev.thaw.table;

import dev.thaw.error.StorageException;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;

/** Storage whose first swap ends with no word of its outcome. */
final class LostReply extends WatchedStorage {
  private final boolean applied;
  private final Runnable meanwhile;
  private boolean lost;

  private LostReply(boolean applied, Runnable meanwhile) {
    this.applied = applied;
    this.meanwhile = meanwhile;
  }

  /** The swap happens, and then something else does before its writer can look. */
  static LostReply after(Runnable meanwhile) {
    return new LostReply(true, meanwhile);
  }

  static LostReply ofARejection() {
    return new LostReply(false, () -> {});
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    if (lost) {
      return super.createIfAbsent(location, content);
    }
    lost = true;
    if (applied) {
      super.createIfAbsent(location, content);
    }
    meanwhile.run();
    throw new StorageException("create", location, new IOException("the reply was lost"));
  }
}
