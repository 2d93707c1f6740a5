package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.operation.erase.Eraser;
import dev.thaw.internal.operation.erase.Obstacles;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.util.List;
import java.util.function.Function;

/**
 * Takes rows off the disk: the stored rows that match a filter, live or not, and all earlier
 * versions of their keys. A live row that does not match stays. Writers may keep running, and an
 * interrupted erasure is finished by running it again.
 */
public final class Erasure {
  /**
   * What was erased, and the history that was dropped for it. After a dry run, what would be.
   *
   * @param rows the live rows deleted from the main branch
   * @param files the data and delete files that held something of the rows
   * @param archive whether the archived history goes, which cannot be searched
   */
  public record Result(
      long rows,
      long files,
      List<Long> snapshots,
      List<String> tags,
      List<String> branches,
      List<String> consumers,
      boolean archive) {}

  private final TableHandle table;
  private final Filter filter;
  private boolean force;

  Erasure(TableHandle table, Filter filter) {
    this.table = table;
    this.filter = filter;
  }

  /** Whether to drop the snapshots, tags, branches and consumers that stand in the way. */
  public Erasure force(boolean drop) {
    force = drop;
    return this;
  }

  /**
   * Deletes the rows from every branch, and then from the disk. It returns only if no file holds
   * them any more.
   *
   * @throws dev.thaw.error.InvalidInputException naming what still holds them. The rows are deleted
   *     from the branches by then.
   */
  public Result commit() {
    return run(eraser -> eraser.run(force));
  }

  /** Returns what a forced {@link #commit} would do now, and changes nothing. */
  public Result dryRun() {
    return run(Eraser::dryRun);
  }

  private Result run(Function<Eraser, Eraser.Result> work) {
    Eraser.Result result =
        table.explained(() -> work.apply(new Eraser(table, filter, Workspace.standard())));
    Obstacles history = result.obstacles();
    return new Result(
        result.rows(),
        result.files(),
        history.snapshots(),
        history.tags(),
        history.branches(),
        history.consumers(),
        history.archive());
  }
}
