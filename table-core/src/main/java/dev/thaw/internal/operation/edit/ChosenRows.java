package dev.thaw.internal.operation.edit;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * Removes the rows that a statement chose in the snapshot that it read. A row that has only moved
 * to another file, as in a compaction, is found again. One that was changed or deleted is a
 * conflict.
 */
final class ChosenRows implements StatementCommit.Removal {
  private final StatementKind kind;
  private final FileEditor editor;
  private final long memoryBytes;
  private Collection<FileEdit> edits;
  private BranchFiles previous;

  ChosenRows(
      StatementKind kind,
      BranchFiles read,
      List<FileEdit> edits,
      FileEditor editor,
      long memoryBytes) {
    this.kind = kind;
    this.previous = read;
    this.edits = edits;
    this.editor = editor;
    this.memoryBytes = memoryBytes;
  }

  @Override
  public Collection<FileEdit> at(BranchFiles head) {
    DeleteChanges deleteChanges = new DeleteChanges(previous, head);
    Map<String, FileRows> inPlace = new LinkedHashMap<>();
    for (FileEdit edit : edits) {
      ManifestEntry entry = head.files().find(edit.location());
      if (entry != null && previous.has(entry)) {
        inPlace.put(edit.location(), new FileRows(entry, edit.removed().clone()));
      }
    }
    head.files().keepLive(List.copyOf(inPlace.values()), deleteChanges.newEqualityDeletes());

    List<FileEdit> next = new ArrayList<>();
    List<FileRows> moved = new ArrayList<>();
    List<FileRows> editAgain = new ArrayList<>();
    for (FileEdit edit : edits) {
      FileRows live = inPlace.get(edit.location());
      RoaringBitmap gone =
          live == null ? edit.removed() : RoaringBitmap.andNot(edit.removed(), live.rows());
      if (!gone.isEmpty()) {
        moved.add(new FileRows(requireNonNull(previous.files().find(edit.location())), gone));
      }
      if (live != null && gone.isEmpty() && !deleteChanges.isStale(edit, live.entry())) {
        next.add(edit);
      } else if (live != null && !live.rows().isEmpty()) {
        editAgain.add(live);
      }
    }
    if (!moved.isEmpty()) {
      editAgain.addAll(findAgain(moved, head));
    }
    next.addAll(editor.remove(head, editAgain));
    edits = next;
    previous = head;
    return next;
  }

  private List<FileRows> findAgain(List<FileRows> moved, BranchFiles head) {
    List<FileRows> candidates =
        head.files().data().stream()
            .filter(entry -> !previous.has(entry))
            .map(FileRows::all)
            .toList();
    head.files().keepLive(candidates);
    return new MovedRowFinder(head, candidates, otherMovedRows(moved, head), memoryBytes)
        .find(
            moved,
            row ->
                new CommitConflictException(
                    String.format(
                        "This %s changes the row %s, which %s changed or deleted while it ran."
                            + " Nothing was changed. Run it again.",
                        kind, row, head.describeSince(previous.snapshot()))));
  }

  /**
   * The rows that have moved and were not chosen. They matter only without a key and without row
   * ids, where one may equal a chosen row.
   */
  private List<FileRows> otherMovedRows(List<FileRows> moved, BranchFiles head) {
    if (head.metadata().schema().hasKey() || head.metadata().formatVersion() >= 3) {
      return List.of();
    }
    Map<String, FileRows> byFile = new LinkedHashMap<>();
    for (ManifestEntry entry : previous.files().data()) {
      if (!head.has(entry)) {
        byFile.put(entry.file().location(), FileRows.all(entry));
      }
    }
    for (FileRows chosen : moved) {
      FileRows others = byFile.get(chosen.file().location());
      if (others != null) {
        others.rows().andNot(chosen.rows());
      }
    }
    List<FileRows> rows = List.copyOf(byFile.values());
    previous.files().keepLive(rows);
    return rows;
  }
}
