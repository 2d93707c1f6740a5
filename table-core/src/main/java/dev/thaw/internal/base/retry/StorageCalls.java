package dev.thaw.internal.base.retry;

import dev.thaw.error.StorageException;
import java.io.IOException;

/** Reports a failed call to storage as a {@link StorageException} that names the file. */
public final class StorageCalls {

  /** A call without a result. */
  public interface Action {
    void run() throws IOException;
  }

  private StorageCalls() {}

  /** {@code verb} completes "Cannot …", such as "write". */
  public static void run(String verb, Object location, Action action) {
    try {
      action.run();
    } catch (IOException e) {
      throw new StorageException(verb, location.toString(), e);
    }
  }
}
