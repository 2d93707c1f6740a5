package dev.thaw.flink.sql.internal.planner;

import dev.thaw.error.InvalidInputException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.lineage.LineageDataset;
import org.apache.flink.streaming.api.lineage.LineageVertex;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.catalog.CatalogBaseTable;

/**
 * Refuses to write from Flink CDC's PostgreSQL connector under the defaults with which its
 * incremental snapshot loses changes: the backfill misses transactions that are open while a chunk
 * is read, and a delayed confirmation lets PostgreSQL drop changes that a restore needs.
 */
public final class PostgresCdcInputs {
  private static final String CONNECTOR_PACKAGE = "org.apache.flink.cdc.connectors.postgres.";
  private static final List<Map.Entry<String, String>> SAFE_OPTIONS =
      List.of(
          Map.entry("scan.incremental.snapshot.backfill.skip", "true"),
          Map.entry("scan.lsn-commit.checkpoints-num-delay", "0"));

  private PostgresCdcInputs() {}

  public static void check(DataStream<?> input) {
    for (Transformation<?> step : input.getTransformation().getTransitivePredecessors()) {
      // Without the incremental snapshot, the connector is a source function.
      if (step instanceof SourceTransformation<?, ?, ?> source
          && source.getSource().getClass().getName().startsWith(CONNECTOR_PACKAGE)) {
        // A source that was built with the DataStream API has no table, and hides its settings.
        LineageVertex declared = source.getLineageVertex();
        if (declared != null) {
          declared.datasets().forEach(PostgresCdcInputs::check);
        }
      }
    }
  }

  private static void check(LineageDataset table) {
    Map<String, String> options = ((CatalogBaseTable) Reflection.call(table, "table")).getOptions();
    if (!options.getOrDefault("scan.startup.mode", "initial").equalsIgnoreCase("initial")) {
      return;
    }
    String missing =
        SAFE_OPTIONS.stream()
            .filter(safe -> !safe.getValue().equalsIgnoreCase(options.get(safe.getKey())))
            .map(safe -> "'" + safe.getKey() + "'='" + safe.getValue() + "'")
            .collect(Collectors.joining(" and "));
    if (!missing.isEmpty()) {
      throw new InvalidInputException(
          String.format(
              "Its input %s uses the connector 'postgres-cdc', whose incremental snapshot"
                  + " silently loses changes with these settings. Give that table %s.",
              table.name(), missing));
    }
  }
}
