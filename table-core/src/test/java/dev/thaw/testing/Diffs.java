package dev.thaw.testing;

import static org.assertj.core.api.Assertions.assertThat;

import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.IndexedReader;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.row.Change;
import dev.thaw.row.ChangeKind;
import dev.thaw.row.Row;
import dev.thaw.schema.Schema;
import dev.thaw.table.Table;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs the differ with any workspace and share, and says what a diff must be. */
public final class Diffs {
  private Diffs() {}

  /** All columns and rows, paired by the table's key. */
  public static Query everything(Table table, boolean beforeImages) {
    Schema schema = table.schema();
    return new Query(schema.struct(), Condition.always(), schema.keyIds(), beforeImages);
  }

  /** A null {@code from} is the empty table. */
  public static List<Change> read(
      Table table,
      @Nullable Long from,
      long to,
      Query query,
      ReaderPartition share,
      Workspace workspace) {
    return read(table, from, to, query, share, workspace, null);
  }

  public static List<Change> read(
      Table table,
      @Nullable Long from,
      long to,
      Query query,
      ReaderPartition share,
      Workspace workspace,
      @Nullable IndexedReader reader) {
    TableMetadata metadata = TableAccess.handle(table).refresh();
    History history = metadata.history();
    List<Change> changes = new ArrayList<>();
    try (Cursor<ChangeBatch> batches =
        new Differ(TableAccess.handle(table), metadata, workspace)
            .diff(
                from == null ? null : history.snapshot(from),
                history.snapshot(to),
                query,
                share,
                reader)) {
      for (ChangeBatch batch = batches.next(); batch != null; batch = batches.next()) {
        assertThat(batch.kinds()).hasSize(batch.size());
        assertThat(batch.kinds()[batch.size() - 1]).isNotEqualTo(ChangeKind.UPDATE_BEFORE);
        for (int row = 0; row < batch.size(); row++) {
          changes.add(
              new Change(batch.kinds()[row], JavaValues.row(query.columns(), batch.rows(), row)));
        }
      }
    }
    return changes;
  }

  /** The changes add just the rows that only {@code after} has, and remove just the reverse. */
  public static void assertMinimal(
      List<Change> changes, Collection<Row> before, Collection<Row> after) {
    assertThat(side(changes, true)).as("added rows").isEqualTo(minus(after, before));
    assertThat(side(changes, false)).as("removed rows").isEqualTo(minus(before, after));
  }

  /**
   * Each -U has its +U next, and no key has both a -D and a +I that could have been a pair instead.
   */
  public static void assertPaired(List<Change> changes, Function<Row, Object> keyOf) {
    Map<Object, Set<ChangeKind>> kinds = new HashMap<>();
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      kinds.computeIfAbsent(keyOf.apply(change.row()), key -> new HashSet<>()).add(change.kind());
      boolean followsBefore = i > 0 && changes.get(i - 1).kind() == ChangeKind.UPDATE_BEFORE;
      assertThat(change.kind() == ChangeKind.UPDATE_AFTER)
          .as("%s is a +U", change)
          .isEqualTo(followsBefore);
      if (followsBefore) {
        assertThat(keyOf.apply(change.row())).isEqualTo(keyOf.apply(changes.get(i - 1).row()));
      }
    }
    assertThat(kinds.values()).doesNotContain(Set.of(ChangeKind.DELETE, ChangeKind.INSERT));
  }

  private static Map<Row, Long> side(List<Change> changes, boolean adds) {
    return Replay.counts(
        changes.stream().filter(change -> change.kind().adds() == adds).map(Change::row).toList());
  }

  private static Map<Row, Long> minus(Collection<Row> rows, Collection<Row> others) {
    Map<Row, Long> counts = new HashMap<>(Replay.counts(rows));
    others.forEach(
        row -> counts.computeIfPresent(row, (key, count) -> count == 1 ? null : count - 1));
    return counts;
  }
}
