package dev.thaw.flink.source.internal.downstream;

import dev.thaw.flink.common.internal.TableWritingSink;
import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the operators after the source do with its rows.
 *
 * @param sqlOperator names one of SQL's operators with state that reads them; null if none does
 * @param unknownOperator names any other operator that reads them and may keep state
 * @param hasStatelessPath whether rows reach a sink without passing one of SQL's operators with
 *     state
 * @param canRebuild whether the sinks end up right if operators that have lost their state get all
 *     rows again
 * @param keepsWritesAfterCheckpoint whether a sink may keep what it wrote after the checkpoint that
 *     the job is restored from
 * @param tables what Thaw's own sinks write to
 * @param otherCommitter names any other operator that commits only after a checkpoint completes
 * @param rowsHeldBy names an operator or sink that may keep rows in a checkpoint, unwritten
 */
public record Downstream(
    @Nullable String sqlOperator,
    @Nullable String unknownOperator,
    boolean hasStatelessPath,
    boolean canRebuild,
    boolean keepsWritesAfterCheckpoint,
    List<TableWritingSink.Destination> tables,
    @Nullable String otherCommitter,
    @Nullable String rowsHeldBy)
    implements Serializable {
  private static final String UNSEEN = "the rest of the job, which this Flink does not show,";

  /** Assumes the worst, in case Flink has built the job without showing it to the source. */
  public static final Downstream NOT_SEEN =
      new Downstream(null, UNSEEN, true, false, true, List.of(), UNSEEN, UNSEEN);
}
