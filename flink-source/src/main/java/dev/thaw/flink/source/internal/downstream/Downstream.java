package dev.thaw.flink.source.internal.downstream;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * What a job does with a stream's rows.
 *
 * @param sqlOperator names one of SQL's operators with state that reads them; null if none does
 * @param unknownOperator names any other operator that reads them and may keep state
 * @param hasStatelessPath whether rows reach a sink without passing one of SQL's operators with
 *     state
 * @param canRebuild whether giving all rows again, to operators that have lost their state, leaves
 *     the sinks right
 * @param keepsWritesAfterCheckpoint whether a sink may keep what it wrote after the checkpoint that
 *     the job is restored from
 * @param writesKeyedTables whether every sink is Thaw's, and its table has a primary key
 */
public record Downstream(
    @Nullable String sqlOperator,
    @Nullable String unknownOperator,
    boolean hasStatelessPath,
    boolean canRebuild,
    boolean keepsWritesAfterCheckpoint,
    boolean writesKeyedTables)
    implements Serializable {
  /** Assumes the worst, in case Flink has built the job without showing it to the source. */
  public static final Downstream NOT_SEEN =
      new Downstream(
          null, "the rest of the job, which this Flink does not show,", true, false, true, false);
}
