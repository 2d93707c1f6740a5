package dev.thaw.benchmarks.soak;

/** What the soak records. */
enum Measure {
  LIVE_FILES("Live data and delete files", "", true),
  METADATA("Current metadata file, manifest list and manifests", "kB", true),
  METADATA_FOLDER("Whole metadata folder", "MB", true),
  COMMIT_WALL("Commit, wall time", "ms", false),
  COMMIT_CPU("Commit, thread CPU time", "ms", true),
  SCAN_WALL("Scan, wall time", "ms", false),
  SCAN_CPU("Scan, thread CPU time", "ms", true),
  MAINTENANCE_CPU("Maintenance per commit, thread CPU time", "ms", false),
  CONSUMER_CPU("Consumer per commit, thread CPU time", "ms", false);

  final String title;
  final String unit;

  /** Whether it must grow by less than half. Wall time follows what else the machine does. */
  final boolean limited;

  Measure(String title, String unit, boolean limited) {
    this.title = title;
    this.unit = unit;
    this.limited = limited;
  }
}
