package dev.thaw.benchmarks.peers;

/** Something that a step measures. */
enum Figure {
  WALL_SECONDS,
  CPU_SECONDS,
  /** The most that was in use after any garbage collection. */
  HEAP_MEGABYTES,
  DISK_MEGABYTES,
  METADATA_MEGABYTES,
  ROWS_READ,
  /** To the object store. */
  REQUESTS,
  SENT_MEGABYTES,
  /** Per commit: its duration, the time to follow it, or the median time until its row came. */
  MILLIS,
  P99_MILLIS,
  /** The time to write and commit what is followed. */
  WRITE_MILLIS
}
