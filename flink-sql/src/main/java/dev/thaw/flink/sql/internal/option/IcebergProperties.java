package dev.thaw.flink.sql.internal.option;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.TableProperty;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The names of table properties, to tell a misspelt one from one that is just unknown. */
final class IcebergProperties {
  /** Iceberg's properties that Thaw stores but does not act on. */
  private static final String WITHOUT_EFFECT =
      """
      comment owner commit.retry.total-timeout-ms commit.status-check.num-retries
      commit.status-check.min-wait-ms commit.status-check.max-wait-ms
      commit.status-check.total-timeout-ms read.split.target-size read.split.metadata-target-size
      read.split.planning-lookback read.split.open-file-cost read.parquet.vectorization.enabled
      read.parquet.vectorization.batch-size write.delete.format.default
      write.delete.target-file-size-bytes write.parquet.page-version
      write.parquet.bloom-filter-max-bytes write.object-storage.enabled
      write.summary.partition-limit write.wap.enabled write.upsert.enabled write.delete.granularity
      write.delete.distribution-mode write.update.distribution-mode write.merge.distribution-mode
      """;

  static final Set<String> NAMES =
      Stream.concat(
              Option.namesOf(TableProperty.ALL).stream().filter(name -> !name.endsWith("*")),
              Stream.of(WITHOUT_EFFECT.strip().split("\\s+", -1)))
          .collect(Collectors.toUnmodifiableSet());

  private IcebergProperties() {}
}
