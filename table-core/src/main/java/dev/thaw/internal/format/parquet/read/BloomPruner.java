package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.condition.ColumnPredicate;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.format.parquet.encoding.BloomFilter;
import dev.thaw.internal.format.parquet.encoding.MalformedException;
import dev.thaw.io.InputFile;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import org.roaringbitmap.RoaringBitmap;

/** Drops a row group whose bloom filters rule out the {@code =} and {@code IN} of a condition. */
final class BloomPruner {
  /** The filter of a predicate's column, and how to hash a value for it. */
  private record Lookup(StoredBloom stored, StoredHashes hashes) {}

  private final InputFile file;
  private final StoredRowGroup group;
  private final RowGroupPruner statistics;
  // By identity, since hashing a long IN list is slow.
  private final IdentityHashMap<ColumnPredicate, Lookup> lookups = new IdentityHashMap<>();
  private final IdentityHashMap<ColumnPredicate, Boolean> answers = new IdentityHashMap<>();

  private BloomPruner(InputFile file, Footer footer, StoredRowGroup group, Condition condition) {
    this.file = file;
    this.group = group;
    this.statistics = new RowGroupPruner(file, footer, group);
    for (ColumnPredicate test : condition.equalities()) {
      StoredColumn column = footer.schema().column(test.field().id());
      if (column != null) {
        StoredBloom stored = StoredBloom.of(group.chunk(column).getMeta_data());
        StoredHashes hashes = StoredHashes.find(column, test.field().type());
        if (stored != null && hashes != null && statistics.allows(test)) {
          lookups.put(test, new Lookup(stored, hashes));
        }
      }
    }
  }

  /** Reads filters only for row groups that have wanted rows, and that the filters could drop. */
  static void prune(InputFile file, Footer footer, RoaringBitmap rows, Condition condition) {
    try {
      List<BloomPruner> pruners = new ArrayList<>();
      for (StoredRowGroup group : footer.rowGroups()) {
        if (rows.intersects((long) group.firstRow(), (long) group.endRow())) {
          BloomPruner pruner = new BloomPruner(file, footer, group, condition);
          if (pruner.mayRuleOut(condition)) {
            pruners.add(pruner);
          }
        }
      }
      file.expect(
          pruners.stream()
              .flatMap(pruner -> pruner.lookups.values().stream())
              .map(lookup -> lookup.stored().range())
              .distinct()
              .toList());
      pruners.forEach(pruner -> pruner.prune(rows, condition));
    } catch (RuntimeException e) {
      throw MalformedException.explain(file, e);
    }
  }

  private boolean mayRuleOut(Condition condition) {
    return !lookups.isEmpty()
        && !condition.holds(test -> !lookups.containsKey(test) && statistics.allows(test));
  }

  private void prune(RoaringBitmap rows, Condition condition) {
    if (!condition.holds(this::mightPass)) {
      rows.remove((long) group.firstRow(), (long) group.endRow());
    }
  }

  private boolean mightPass(ColumnPredicate test) {
    Lookup lookup = lookups.get(test);
    if (lookup == null) {
      return statistics.allows(test);
    } else if (!answers.containsKey(test)) {
      answerAllBy(lookup.stored());
    }
    return answers.getOrDefault(test, true);
  }

  /** Answers all tests of one filter together, so that it is read once and need not be kept. */
  private void answerAllBy(StoredBloom stored) {
    BloomFilter filter = stored.read(file, group.checksums());
    lookups.forEach(
        (test, lookup) -> {
          if (lookup.stored().equals(stored)) {
            answers.put(
                test,
                filter == null
                    || test.literals().stream()
                        .anyMatch(value -> lookup.hashes().mightContain(filter, value)));
          }
        });
  }
}
