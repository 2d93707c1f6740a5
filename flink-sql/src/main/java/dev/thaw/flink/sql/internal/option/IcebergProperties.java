package dev.thaw.flink.sql.internal.option;

import java.util.Set;

/**
 * The names of Iceberg's table properties and Thaw's own, to tell a misspelt one from one that is
 * merely new.
 */
final class IcebergProperties {
  static final Set<String> NAMES =
      Set.of(
          """
          comment owner gc.enabled schema.name-mapping.default
          commit.retry.num-retries commit.retry.min-wait-ms commit.retry.max-wait-ms
          commit.retry.total-timeout-ms commit.status-check.num-retries
          commit.status-check.min-wait-ms commit.status-check.max-wait-ms
          commit.status-check.total-timeout-ms commit.manifest.target-size-bytes
          commit.manifest.min-count-to-merge commit.manifest-merge.enabled
          history.expire.max-snapshot-age-ms history.expire.min-snapshots-to-keep
          history.expire.max-ref-age-ms history.expire.auto.enabled
          history.expire.auto.max-snapshots history.expire.auto.min-snapshot-age-ms
          history.expire.auto.hourly-tags gc.orphan-files.min-age-ms
          gc.orphan-files.exclusive-location
          compaction.auto.enabled compaction.auto.files-per-tier compaction.auto.settle-ms
          compaction.auto.max-workers
          read.split.target-size read.split.metadata-target-size read.split.planning-lookback
          read.split.open-file-cost read.parquet.vectorization.enabled
          read.parquet.vectorization.batch-size
          write.format.default write.delete.format.default write.target-file-size-bytes
          write.delete.target-file-size-bytes write.data.path write.metadata.path
          write.parquet.row-group-size-bytes write.parquet.page-size-bytes
          write.parquet.page-version write.parquet.page-row-limit write.parquet.dict-size-bytes
          write.parquet.compression-codec write.parquet.compression-level
          write.parquet.bloom-filter-max-bytes
          write.avro.compression-codec write.avro.compression-level
          write.metadata.compression-codec write.metadata.previous-versions-max
          write.metadata.delete-after-commit.enabled write.metadata.metrics.default
          write.metadata.metrics.max-inferred-column-defaults
          write.object-storage.enabled write.summary.partition-limit write.wap.enabled
          write.upsert.enabled write.distribution-mode write.delete.granularity
          write.delete.mode write.delete.isolation-level write.delete.distribution-mode
          write.update.mode write.update.isolation-level write.update.distribution-mode
          write.merge.mode write.merge.isolation-level write.merge.distribution-mode
          """
              .strip()
              .split("\\s+", -1));

  private IcebergProperties() {}
}
