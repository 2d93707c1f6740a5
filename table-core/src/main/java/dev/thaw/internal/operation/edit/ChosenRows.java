package dev.thaw.internal.operation.edit;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * Removes the rows that a statement chose in the snapshot that it read. A row that has only moved
 * since, as in a compaction, is followed. One that was changed or deleted is a conflict.
 */
final class ChosenRows implements Removal {
  private final StatementKind kind;
  private final FileEditor editor;
  private final long memoryBytes;
  private Collection<FileEdit> edits;
  private AttemptBase previous;

  ChosenRows(
      StatementKind kind,
      AttemptBase read,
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
  public Collection<FileEdit> at(AttemptBase head) {
    DeleteChanges drift = new DeleteChanges(previous, head);
    Map<String, FileRows> inPlace = new LinkedHashMap<>();
    for (FileEdit edit : edits) {
      ManifestEntry entry = head.files().find(edit.location());
      if (entry != null && !drift.isNew(entry)) {
        inPlace.put(edit.location(), new FileRows(entry, edit.removed().clone()));
      }
    }
    head.files().keepLive(List.copyOf(inPlace.values()), drift.newEqualityDeletes());

    List<FileEdit> next = new ArrayList<>();
    List<FileRows> displaced = new ArrayList<>();
    List<FileRows> editAgain = new ArrayList<>();
    for (FileEdit edit : edits) {
      FileRows live = inPlace.get(edit.location());
      RoaringBitmap gone =
          live == null ? edit.removed() : RoaringBitmap.andNot(edit.removed(), live.rows());
      if (!gone.isEmpty()) {
        displaced.add(new FileRows(requireNonNull(previous.files().find(edit.location())), gone));
      }
      if (live != null && gone.isEmpty() && !drift.outdates(edit, live.entry())) {
        next.add(edit);
      } else if (live != null && !live.rows().isEmpty()) {
        editAgain.add(live);
      }
    }
    if (!displaced.isEmpty()) {
      editAgain.addAll(follow(displaced, head, drift));
    }
    next.addAll(editor.remove(head, editAgain));
    edits = next;
    previous = head;
    return next;
  }

  private List<FileRows> follow(List<FileRows> displaced, AttemptBase head, DeleteChanges drift) {
    List<FileRows> candidates =
        head.files().data().stream()
            .filter(drift::isNew)
            .map(entry -> new FileRows(entry, TableFiles.allRows(entry.file())))
            .toList();
    head.files().keepLive(candidates);
    return new MovedRowFinder(head, candidates, unchosenMovers(displaced, head, drift), memoryBytes)
        .find(
            displaced,
            row ->
                new CommitConflictException(
                    "This "
                        + kind
                        + " changes the row "
                        + row
                        + ", which "
                        + head.describeSince(previous.snapshot())
                        + " changed or deleted while it ran. Nothing was changed. Run it again."));
  }

  /** The other rows that have left their files, if nothing but its place tells a row apart. */
  private List<FileRows> unchosenMovers(
      List<FileRows> displaced, AttemptBase head, DeleteChanges drift) {
    if (head.metadata().schema().hasKey() || head.metadata().formatVersion() >= 3) {
      return List.of();
    }
    Map<String, FileRows> movers = new LinkedHashMap<>();
    for (ManifestEntry entry : previous.files().data()) {
      ManifestEntry now = head.files().find(entry.file().location());
      if (now == null || drift.isNew(now)) {
        movers.put(entry.file().location(), new FileRows(entry, TableFiles.allRows(entry.file())));
      }
    }
    for (FileRows chosen : displaced) {
      FileRows others = movers.get(chosen.file().location());
      if (others != null) {
        others.rows().andNot(chosen.rows());
      }
    }
    List<FileRows> rows = List.copyOf(movers.values());
    previous.files().keepLive(rows);
    return rows;
  }
}
