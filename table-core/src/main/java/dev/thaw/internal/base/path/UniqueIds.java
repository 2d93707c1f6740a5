package dev.thaw.internal.base.path;

import java.util.UUID;
import java.util.function.Supplier;

/**
 * The random ids of files and snapshots. Some work is ordered by them, so a simulation must be able
 * to replay them.
 */
public final class UniqueIds {
  private static final ThreadLocal<Supplier<UUID>> SIMULATED = new ThreadLocal<>();

  private UniqueIds() {}

  public static UUID next() {
    Supplier<UUID> simulated = SIMULATED.get();
    return simulated == null ? UUID.randomUUID() : simulated.get();
  }

  /** Runs work on this thread with ids from a source that a simulation can replay. */
  public static void simulate(Supplier<UUID> ids, Runnable work) {
    SIMULATED.set(ids);
    try {
      work.run();
    } finally {
      SIMULATED.remove();
    }
  }
}
