package dev.thaw.flink.sql.internal.merge;

import dev.thaw.flink.sql.internal.connector.MergeTables;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;

/**
 * Runs MERGE INTO, which Flink cannot plan, as an INSERT of the changes into a sink that applies
 * them.
 */
public final class Merge {
  private Merge() {}

  /**
   * Starts the job. The environment must be in batch mode, and the source may use any of its
   * tables.
   */
  public static TableResult start(TableEnvironment tables, MergeStatement merge) {
    try (MergeTables helpers = MergeTables.register(tables, merge.table(), merge.hints())) {
      MergeQuery query = new MergeQuery(merge, helpers);
      String changes = helpers.createSink(query::steps);
      return tables.executeSql("INSERT INTO " + changes + "\n" + query.text());
    }
  }
}
