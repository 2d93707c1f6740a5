package dev.thaw.benchmarks.peers;

import java.util.List;
import java.util.Locale;

/** A table format's Flink connector, and the settings that it runs with. */
enum Engine {
  THAW(
      "",
      "",
      "'partitioning'='days(ordered_at)'",
      "'streaming'='true', 'starting-strategy'='INCREMENTAL_FROM_EARLIEST_SNAPSHOT'"),
  ICEBERG(
      "'write.parquet.compression-codec'='zstd', 'write.parquet.compression-level'='1'",
      "'write.upsert.enabled'='true'",
      "'write.distribution-mode'='hash', 'write.metadata.delete-after-commit.enabled'='true'",
      ""),
  PAIMON(
      "'file.format'='parquet', 'file.compression'='zstd', 'file.compression.zstd-level'='1',"
          + " 'scan.infer-parallelism'='false'",
      "'bucket'='2'",
      "",
      "'scan.mode'='from-snapshot', 'scan.snapshot-id'='1', 'continuous.discovery-interval'='100"
          + " ms'");

  final String tableOptions;
  final String keyedTableOptions;
  final String partitionedTableOptions;
  final String changelogOptions;

  Engine(
      String tableOptions,
      String keyedTableOptions,
      String partitionedTableOptions,
      String changelogOptions) {
    this.tableOptions = tableOptions;
    this.keyedTableOptions = keyedTableOptions;
    this.partitionedTableOptions = partitionedTableOptions;
    this.changelogOptions = changelogOptions;
  }

  /** Its name in the report. */
  String label() {
    return name().charAt(0) + name().substring(1).toLowerCase(Locale.ROOT);
  }

  /** Its catalog's type, and the name of its folder of jars. */
  String type() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** The folders of {@code target/peers} that it needs. */
  List<String> jarFolders() {
    return this == THAW ? List.of() : List.of(type(), "hadoop");
  }
}
