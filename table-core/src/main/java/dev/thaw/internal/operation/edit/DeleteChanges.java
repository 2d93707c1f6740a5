package dev.thaw.internal.operation.edit;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.Layout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * How the delete files of two snapshots differ, so that a new commit attempt checks only what
 * changed.
 */
final class DeleteChanges {
  private final BranchFiles before;
  private final BranchFiles after;
  private final List<ManifestEntry> added;
  private final List<EqualityGroup> dropped;
  private final Map<Long, List<EqualityGroup>> missedBySequence = new HashMap<>();

  DeleteChanges(BranchFiles before, BranchFiles after) {
    this.before = before;
    this.after = after;
    this.added = after.deletesNotIn(before);
    this.dropped = EqualityGroup.of(before.deletesNotIn(after), after.metadata().layout());
  }

  List<EqualityGroup> newEqualityDeletes() {
    return EqualityGroup.of(added, after.metadata().layout());
  }

  /** Whether the file's live rows may have changed, other than by new equality deletes. */
  boolean mayDiffer(ManifestEntry data) {
    return !before.has(data)
        || !before.positionDeleteIds(data).equals(after.positionDeleteIds(data))
        || EqualityGroup.mayApplyTo(dropped, data);
  }

  /** Whether an edit's copy of the file may now hold the wrong rows. */
  boolean isStale(FileEdit edit, ManifestEntry data) {
    FileEdit.Replacement replacement = edit.replacement();
    return replacement != null
        && (mayDiffer(data)
            || !data.hasRowIdsOf(requireNonNull(before.files().find(edit.location())))
            || missedBySequence.computeIfAbsent(replacement.sequence(), this::missedBy).stream()
                .anyMatch(group -> group.mayApplyTo(data)));
  }

  /**
   * The new equality deletes that would not apply to a copy with this sequence number: they are not
   * newer, or they match on a dropped column.
   */
  private List<EqualityGroup> missedBy(long sequence) {
    Layout layout = after.metadata().layout();
    return EqualityGroup.of(
        added.stream()
            .filter(
                entry ->
                    entry.dataSequence() <= sequence
                        || entry.file().equalityIds().stream()
                            .anyMatch(id -> layout.schema().findField(id).isEmpty()))
            .toList(),
        layout);
  }
}
