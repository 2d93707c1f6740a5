package dev.thaw.internal.data.spill;

import java.nio.file.Path;

/**
 * The memory and disk that one reader or writer may use for temporary data.
 *
 * @param memoryBytes the most that each of its buffers holds before it spills or works in passes
 * @param spillFolder a local folder for what is spilled, and for the key index
 * @param indexBytes the most that its key index keeps there
 */
public record Workspace(long memoryBytes, Path spillFolder, long indexBytes) {
  public static final long DEFAULT_INDEX_BYTES = 16L << 30;

  private static final long MIN_DEFAULT_BYTES = 8 << 20;
  private static final long MAX_DEFAULT_BYTES = 256 << 20;
  private static final long MAX_BYTES = 1 << 30;

  public Workspace {
    memoryBytes = Math.min(memoryBytes, MAX_BYTES);
  }

  public Workspace(long memoryBytes, Path spillFolder) {
    this(memoryBytes, spillFolder, DEFAULT_INDEX_BYTES);
  }

  public static Workspace standard() {
    return new Workspace(defaultMemory(1), Path.of(System.getProperty("java.io.tmpdir")));
  }

  /** An eighth of the heap, divided among concurrent tasks, and kept within fixed limits. */
  public static long defaultMemory(int concurrentTasks) {
    return Math.max(
        MIN_DEFAULT_BYTES,
        Math.min(MAX_DEFAULT_BYTES, Runtime.getRuntime().maxMemory() / 8 / concurrentTasks));
  }
}
