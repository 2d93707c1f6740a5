package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.internal.operation.edit.OverwriteScope;
import dev.thaw.internal.operation.edit.StatementKind;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Row;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Changes rows that a table already has. Each call makes one commit and returns its snapshot, or
 * returns empty if it changed nothing. The properties {@code write.<statement>.mode} and {@code
 * write.<statement>.isolation-level} choose copy-on-write or merge-on-read, and the isolation
 * level.
 *
 * <p>A call that conflicts with another commit throws {@link
 * dev.thaw.error.CommitConflictException}, and can be retried.
 */
public final class Edit {
  private final TableHandle table;
  private final CommitTarget destination;
  private final Map<String, String> overrides;

  Edit(TableHandle table, CommitTarget destination, Map<String, String> overrides) {
    this.table = table;
    this.destination = destination;
    this.overrides = overrides;
  }

  /** Reads and changes a branch, which starts from the current snapshot if it is new. */
  public Edit onBranch(String branch) {
    return new Edit(table, new CommitTarget(branch, destination.wapId()), overrides);
  }

  /** Stages the change under an audit id. Readers see it only after {@link Refs#publish}. */
  public Edit staged(String wapId) {
    return new Edit(table, new CommitTarget(destination.branch(), wapId), overrides);
  }

  /** Overrides a {@code write.*} property of the table. */
  public Edit with(String property, String value) {
    Map<String, String> more = new HashMap<>(overrides);
    more.put(property, value);
    return new Edit(table, destination, more);
  }

  /** Deletes the rows that match at the time of the commit, so it never conflicts. */
  public Optional<Snapshot> delete(Filter filter) {
    return run(
        edit ->
            edit.replace(
                StatementKind.DELETE, new OverwriteScope.Passing(edit.bind(filter)), List.of()));
  }

  /** Deletes every row. Earlier snapshots keep theirs. */
  public Optional<Snapshot> truncate() {
    return delete(Filter.all());
  }

  /** Replaces the rows that match, and any row with a new row's primary key. */
  public Optional<Snapshot> overwrite(Filter filter, Iterable<Row> rows) {
    return run(edit -> edit.overwrite(new OverwriteScope.Passing(edit.bind(filter)), rows));
  }

  /**
   * As {@link #overwrite}, but refuses new rows that do not match, so that running it again gives
   * the same table. This is SQL's {@code overwrite-filter}.
   */
  public Optional<Snapshot> overwriteMatching(Filter filter, Iterable<Row> rows) {
    return run(edit -> edit.overwrite(new OverwriteScope.Passing(edit.bind(filter), true), rows));
  }

  /**
   * Replaces the partitions that get new rows, and any row with a new row's primary key. Time
   * partitions are in UTC. The call is refused if old rows would stay only because no new row falls
   * in their bucket.
   */
  public Optional<Snapshot> overwritePartitions(Iterable<Row> rows) {
    return run(edit -> edit.overwrite(new OverwriteScope.Partitions(ZoneOffset.UTC), rows));
  }

  /** Replaces each row that matches with the function's result for it. */
  public Optional<Snapshot> update(Filter filter, UnaryOperator<Row> change) {
    return run(
        edit ->
            edit.change(
                StatementKind.UPDATE,
                edit.bind(filter),
                row -> List.of(Optional.of(change.apply(row))),
                List::of));
  }

  /**
   * Merges rows into the table, like SQL's {@code MERGE INTO}. The source rows have the table's
   * columns and must fit in memory. A null in an {@code on} column matches nothing.
   *
   * @param on the columns in which two rows must be equal to match
   * @param whenMatched takes the table's row and the source row, and returns the new row, or empty
   *     to delete it
   * @param whenNotMatched takes a source row, and returns the row to insert, or empty to skip it
   */
  public Optional<Snapshot> merge(
      Collection<Row> source,
      List<String> on,
      BiFunction<Row, Row, Optional<Row>> whenMatched,
      Function<Row, Optional<Row>> whenNotMatched) {
    return run(
        edit -> {
          SourceRows rows = new SourceRows(edit.schema(), source, on);
          return edit.change(
              StatementKind.MERGE,
              edit.bind(rows.candidates()),
              target ->
                  rows.match(target).stream()
                      .map(row -> whenMatched.apply(target, row))
                      .filter(result -> !result.equals(Optional.of(target)))
                      .toList(),
              () ->
                  rows.unmatched().stream()
                      .flatMap(row -> whenNotMatched.apply(row).stream())
                      .toList());
        });
  }

  private Optional<Snapshot> run(Function<LocalEdit, Optional<Snapshot>> work) {
    return table.explained(() -> work.apply(new LocalEdit(table, destination, overrides)));
  }
}
