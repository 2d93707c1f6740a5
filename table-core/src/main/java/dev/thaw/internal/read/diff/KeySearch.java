package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Consults bloom filters before deletes are applied, for a query that names its keys with {@code =}
 * or {@code IN}. Otherwise the join with the deletes would read the keys of every file. It costs
 * opening a file once more, so other queries prune only when they read the rows.
 */
final class KeySearch {
  private final TableFiles files;
  private final FilePruner pruner;
  private final List<EqualityGroup> groups;
  private final boolean namesKeys;
  private final TableFiles dataFiles;

  KeySearch(DiffContext context, DiffPlan plan) {
    files = context.files();
    pruner = context.pruner();
    groups =
        Stream.of(plan.onlyBefore(), plan.onlyAfter(), plan.inBoth())
            .flatMap(List::stream)
            .toList();
    namesKeys =
        !pruner.condition().restrictedTo(files.layout().schema().keyIds()).equalities().isEmpty()
            || groups.stream().anyMatch(group -> !conditionOn(group).equalities().isEmpty());
    List<ContentFile> searched =
        plan.files().stream().filter(this::isSearched).map(data -> data.entry().file()).toList();
    dataFiles = files.expecting(searched, Types.struct());
  }

  /** The positions of a data file that may match, before its deletes are applied. */
  RoaringBitmap rowsOf(DiffPlan.Candidate candidate) {
    ContentFile file = candidate.entry().file();
    RoaringBitmap rows = pruner.rowsOf(file);
    if (isSearched(candidate)) {
      try (RowFileReader reader = dataFiles.open(file)) {
        pruner.prune(file, reader, rows);
      }
    }
    return rows;
  }

  private boolean isSearched(DiffPlan.Candidate candidate) {
    return namesKeys && !pruner.rowsOf(candidate.entry().file()).isEmpty() && hasDeletes(candidate);
  }

  private boolean hasDeletes(DiffPlan.Candidate candidate) {
    return (candidate.before() != null && !candidate.before().isEmpty())
        || (candidate.after() != null && !candidate.after().isEmpty())
        || EqualityGroup.mayApplyTo(groups, candidate.entry());
  }

  /** The groups without the delete files that cannot remove a matching one of these rows. */
  List<EqualityGroup> deletesFor(List<FileRows> rows, List<EqualityGroup> candidates) {
    List<EqualityGroup> narrowed = new ArrayList<>();
    for (EqualityGroup group : candidates) {
      Condition condition = conditionOn(group);
      if (condition.equalities().isEmpty()) {
        narrowed.add(group);
        continue;
      }
      List<ManifestEntry> applicable =
          rows.stream()
              .filter(data -> !data.rows().isEmpty())
              .flatMap(data -> group.deletesOf(data.entry()).stream())
              .filter(Collections.newSetFromMap(new IdentityHashMap<>())::add)
              .toList();
      TableFiles ahead =
          files.expecting(applicable.stream().map(ManifestEntry::file).toList(), Types.struct());
      List<ManifestEntry> kept =
          applicable.stream()
              .filter(deletes -> mightMatch(ahead, deletes.file(), condition))
              .toList();
      narrowed.addAll(EqualityGroup.of(kept, files.layout()));
    }
    return narrowed;
  }

  /** An equality delete matches by its key columns alone, so only those can rule it out. */
  private Condition conditionOn(EqualityGroup group) {
    return pruner.condition().restrictedTo(group.entries().get(0).file().equalityIds());
  }

  private static boolean mightMatch(TableFiles files, ContentFile deletes, Condition condition) {
    try (RowFileReader reader = files.open(deletes)) {
      RoaringBitmap keys = TableFiles.allEqualityDeletes(deletes, reader);
      reader.prune(keys, condition::mightMatch);
      reader.pruneByBloomFilters(keys, condition);
      return !keys.isEmpty();
    }
  }
}
