package dev.thaw.internal.data.spill;

import java.nio.file.Path;

/**
 * What one reader or writer may use for its working data.
 *
 * @param memoryBytes the most that each of its buffers holds before it spills or works in passes
 * @param spillFolder a local folder for sorted runs
 */
public record Workspace(long memoryBytes, Path spillFolder) {
  private static final long LEAST_DEFAULT = 8 << 20;
  private static final long MOST_DEFAULT = 256 << 20;
  private static final long MOST = 1 << 30;

  public Workspace {
    memoryBytes = Math.min(memoryBytes, MOST);
  }

  public static Workspace standard() {
    return new Workspace(defaultMemory(1), Path.of(System.getProperty("java.io.tmpdir")));
  }

  /** An eighth of the heap, shared among the tasks that run side by side, within bounds. */
  public static long defaultMemory(int concurrentTasks) {
    return Math.max(
        LEAST_DEFAULT,
        Math.min(MOST_DEFAULT, Runtime.getRuntime().maxMemory() / 8 / concurrentTasks));
  }
}
