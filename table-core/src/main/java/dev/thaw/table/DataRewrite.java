package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.internal.operation.compact.CompactionResult;
import dev.thaw.internal.operation.compact.Compactor;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A rewrite of data files. It applies their deletes, moves them to the current partitioning and
 * schema, and removes delete files that no longer apply to any file. Rows and their lineage stay as
 * they are.
 */
public final class DataRewrite {
  /**
   * What a rewrite did.
   *
   * @param failedDataFiles with partial progress, the files that another commit changed meanwhile
   */
  public record Result(
      int rewrittenDataFiles,
      int addedDataFiles,
      long rewrittenBytes,
      int failedDataFiles,
      int removedDeleteFiles) {}

  private final Compactor compactor;
  private final Map<String, String> options = new HashMap<>();
  private Filter where = Filter.all();
  private @Nullable String sortOrder;

  DataRewrite(Compactor compactor) {
    this.compactor = compactor;
  }

  /** Rewrites only the files that may hold a matching row. All of their rows are kept. */
  public DataRewrite where(Filter filter) {
    where = filter;
    return this;
  }

  /** Sorts by the table's sort order or, if it has none, by its primary key. */
  public DataRewrite sort() {
    return sort("");
  }

  /** Sorts by an order such as {@code days(ts), id DESC NULLS LAST} or {@code zorder(x, y)}. */
  public DataRewrite sort(String order) {
    sortOrder = order;
    return this;
  }

  /** Sets an option of Iceberg's {@code rewrite_data_files}, such as {@code min-input-files}. */
  public DataRewrite option(String key, String value) {
    options.put(key, value);
    return this;
  }

  /** Does the work on the calling thread, and plans again if another commit conflicts. */
  public Result commit() {
    CompactionResult outcome = compactor.rewrite(where, sortOrder, Map.copyOf(options));
    return new Result(
        outcome.removedDataFiles(),
        outcome.addedDataFiles(),
        outcome.removedDataBytes(),
        outcome.refusedDataFiles(),
        outcome.removedDeleteFiles());
  }
}
