package dev.thaw.flink.source.internal.changelog;

import static java.util.Objects.requireNonNull;

import dev.thaw.catalog.TableLoader;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.OptionValues;
import dev.thaw.flink.source.internal.RowShape;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.stream.ReadStart;
import dev.thaw.internal.operation.stream.StepPlanner;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Everything that the source's tasks need, fixed when the job is built.
 *
 * @param widerCondition see {@link LaneReader#resuming}
 * @param tableKeyIds the table's primary key at that time
 * @param uniqueKeyIds the key that the rest of the job takes to be unique; empty for none
 * @param streaming null for a bounded read
 * @param laneCount null for as many as there are readers
 */
public record SourceSetup(
    TableLoader loader,
    Recall recall,
    @Nullable String tableUuid,
    Query query,
    Condition widerCondition,
    List<Integer> tableKeyIds,
    List<Integer> uniqueKeyIds,
    RowShape shape,
    LaneLayout.Kind kind,
    StepPlanner planner,
    FirstStart firstStart,
    @Nullable Streaming streaming,
    @Nullable Integer parallelism,
    @Nullable Integer laneCount,
    @Nullable WatermarkStrategy<RowData> watermarks,
    OptionValues options)
    implements Serializable {

  /**
   * Where a read without state begins, or why it cannot.
   *
   * @param gaps see {@link ReadStart#gapsAhead}
   * @param givesAllRows whether the options make it begin with all rows of a snapshot
   */
  public record FirstStart(
      @Nullable ReadStart start,
      @Nullable ThawException failure,
      Set<String> gaps,
      boolean givesAllRows)
      implements Serializable {
    ReadStart get() {
      if (start == null) {
        throw requireNonNull(failure);
      }
      return start;
    }
  }

  /** The settings of a read that follows new commits. */
  public record Streaming(
      boolean hasCheckpoints,
      boolean hasUnalignedCheckpoints,
      Duration interval,
      int maxFailures,
      Duration idleTimeout,
      @Nullable String consumerId,
      Duration consumerExpiration,
      boolean assumesStateless)
      implements Serializable {}

  /** Whether the read may update or delete rows. */
  boolean retracts() {
    return kind == LaneLayout.Kind.KEYED || kind == LaneLayout.Kind.ROWS;
  }

  /** Opens the table, if it is still the one that the job was built for. */
  TableHandle open() {
    TableHandle table = TableAccess.handle(loader.load());
    table.checkSameTable(tableUuid, table.metadata());
    return recall.in(table);
  }

  /** Fails unless lanes that were stored with this layout can continue under these settings. */
  void checkResumable(LaneLayout stored, TableHandle table) {
    table.checkSameTable(stored.tableUuid(), table.metadata());
    boolean sameKey = kind != LaneLayout.Kind.KEYED || stored.hashIds().equals(query.keyIds());
    if (stored.kind() != kind || !sameKey || !stored.branch().equals(planner.branch())) {
      throw new InvalidInputException(
              "The stored position is that of a read with another 'streaming', 'append-only', key"
                  + " or 'branch', and would lose or reorder rows here. Use the former options, or"
                  + " start without the state and under a new 'consumer-id'.")
          .inTable(table.name());
    }
  }
}
