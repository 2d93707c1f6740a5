package dev.thaw.benchmarks.soak;

/** What the soak records. Times are CPU times, which depend less on what else the machine does. */
enum Measure {
  LIVE_FILES("Live data and delete files", "", true),
  METADATA("Current metadata file, manifest list and manifests", "kB", true),
  METADATA_FOLDER("Whole metadata folder", "MB", true),
  ARCHIVE("Archive", "MB", false),
  COMMIT_CPU("Commit, CPU time", "ms", true),
  LISTING_CPU("One listing of the metadata folder, CPU time", "ms", false),
  SCAN_CPU("Scan, CPU time", "ms", true),
  MAINTENANCE_CPU("Maintenance per commit, CPU time", "ms", false),
  CONSUMER_CPU("Consumer per commit, CPU time", "ms", false),
  CONTROL_CPU("Scan of a table that never changes, CPU time", "ms", false);

  final String title;
  final String unit;

  /** Whether it must grow by less than half. */
  final boolean limited;

  Measure(String title, String unit, boolean limited) {
    this.title = title;
    this.unit = unit;
    this.limited = limited;
  }
}
