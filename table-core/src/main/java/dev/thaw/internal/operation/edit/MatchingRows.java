package dev.thaw.internal.operation.edit;

import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Removes the rows that match a predicate at the time of the commit. It depends on nothing that was
 * read earlier, so it never conflicts.
 */
final class MatchingRows implements StatementCommit.Removal {
  private final RowPredicate test;
  private final FileEditor editor;
  private Map<String, FileEdit> edits = new LinkedHashMap<>();
  private @Nullable BranchFiles previous;

  MatchingRows(RowPredicate test, FileEditor editor) {
    this.test = test;
    this.editor = editor;
  }

  @Override
  public Collection<FileEdit> at(BranchFiles head) {
    DeleteChanges deleteChanges = previous == null ? null : new DeleteChanges(previous, head);
    Map<String, FileEdit> next = new LinkedHashMap<>();
    List<FileRows> removals = new ArrayList<>();
    List<FileRows> matches = new ArrayList<>();
    for (ManifestEntry entry : head.files().data()) {
      FileEdit edit = edits.get(entry.file().location());
      if (deleteChanges != null
          && !deleteChanges.mayDiffer(entry)
          && (edit == null || !deleteChanges.isStale(edit, entry))) {
        next.compute(entry.file().location(), (location, none) -> edit);
        continue;
      }
      switch (test.onFile(entry.file(), head.metadata().layout())) {
        case ALL -> removals.add(FileRows.all(entry));
        case SOME ->
            matches.add(new FileRows(entry, test.positionsIn(head.files().files(), entry.file())));
        case NONE -> {}
      }
    }
    head.files().keepLive(matches);
    matches.stream().filter(match -> !match.rows().isEmpty()).forEach(removals::add);
    editor.remove(head, removals).forEach(edit -> next.put(edit.location(), edit));
    edits = next;
    previous = head;
    return next.values();
  }
}
