package dev.thaw.flink.sql.internal.planner;

import static org.apache.flink.table.api.config.ExecutionConfigOptions.TABLE_EXEC_SINK_UPSERT_MATERIALIZE;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.write.merge.MergeRules;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions.UpsertMaterialize;
import org.jspecify.annotations.Nullable;

/**
 * Keeps SinkUpsertMaterializer out of the plan for a table that merges changes. It reduces a key's
 * changes to whole rows of which the last wins: it drops the retractions that a sum needs, and
 * repeats one stream's row when another's is retracted.
 */
public final class MergingInput {
  /** A sink whose table may merge changes. */
  public interface Sink {
    boolean mergesChanges();
  }

  private MergingInput() {}

  /**
   * Flink can turn that operator off only for a session, so this does while the sink is planned.
   */
  static Object plan(Object root, TableConfig session, Supplier<Object> flink) {
    if (!(RelNodes.sinkOf(root) instanceof Sink sink && sink.mergesChanges())) {
      return flink.get();
    }
    Configuration settings = session.getConfiguration();
    Optional<UpsertMaterialize> own = settings.getOptional(TABLE_EXEC_SINK_UPSERT_MATERIALIZE);
    settings.set(TABLE_EXEC_SINK_UPSERT_MATERIALIZE, UpsertMaterialize.NONE);
    try {
      return flink.get();
    } finally {
      own.ifPresentOrElse(
          value -> settings.set(TABLE_EXEC_SINK_UPSERT_MATERIALIZE, value),
          () -> settings.removeConfig(TABLE_EXEC_SINK_UPSERT_MATERIALIZE));
    }
  }

  /**
   * A plan that was compiled for other rules may lack the retractions that a sum needs, and only
   * its declaration of the table tells what they were.
   */
  public static void checkCompiledPlan(@Nullable MergeRules rules, boolean declaresRules) {
    if (rules != null && rules.needsOldRows() && !declaresRules && Planner.runsCompiledPlan()) {
      throw new UnsupportedFeatureException(
          "It aggregates, but the compiled plan does not show that it was made for that, and could"
              + " add an update twice. Repeat the table's merge properties in its declaration, and"
              + " compile the plan again.");
    }
  }

  public static UnsupportedFeatureException stalePlan() {
    return new UnsupportedFeatureException(
        "The plan was made before the table's merge properties changed, and could drop or repeat"
            + " changes. Compile it again.");
  }
}
