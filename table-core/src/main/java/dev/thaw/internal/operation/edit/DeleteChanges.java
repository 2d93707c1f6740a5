package dev.thaw.internal.operation.edit;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.Layout;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * How the deletes differ between two states, so that a new attempt need only look at what changed.
 */
final class DeleteChanges {
  private final AttemptBase before;
  private final AttemptBase after;
  private final List<ManifestEntry> added;
  private final List<EqualityGroup> dropped;
  private final Map<Long, List<EqualityGroup>> missedBySequence = new HashMap<>();

  DeleteChanges(AttemptBase before, AttemptBase after) {
    this.before = before;
    this.after = after;
    this.added = onlyIn(after, before);
    this.dropped = EqualityGroup.of(onlyIn(before, after), after.metadata().layout());
  }

  private static List<ManifestEntry> onlyIn(AttemptBase one, AttemptBase other) {
    Function<ManifestEntry, String> key = entry -> entry.dataSequence() + entry.file().identity();
    Set<String> others = other.files().deletes().stream().map(key).collect(Collectors.toSet());
    return one.files().deletes().stream()
        .filter(entry -> !others.contains(key.apply(entry)))
        .toList();
  }

  List<EqualityGroup> newEqualityDeletes() {
    return EqualityGroup.of(added, after.metadata().layout());
  }

  /**
   * Whether the earlier state lacks this file. Under another sequence number it meets other
   * deletes.
   */
  boolean isNew(ManifestEntry data) {
    ManifestEntry earlier = before.files().find(data.file().location());
    return earlier == null || earlier.dataSequence() != data.dataSequence();
  }

  /**
   * False only if the file's live rows are the earlier ones, less those of new equality deletes.
   */
  boolean disturbs(ManifestEntry data) {
    return isNew(data)
        || !positionDeletes(before, data).equals(positionDeletes(after, data))
        || dropped.stream().anyMatch(group -> group.mayApplyTo(data));
  }

  /** Whether the copy that an edit has made of the file may hold other rows than it should. */
  boolean outdates(FileEdit edit, ManifestEntry data) {
    FileEdit.Replacement replacement = edit.replacement();
    return replacement != null
        && (disturbs(data)
            || !data.hasRowIdsOf(requireNonNull(before.files().find(edit.location())))
            || missedBySequence.computeIfAbsent(replacement.sequence(), this::missedBy).stream()
                .anyMatch(group -> group.mayApplyTo(data)));
  }

  /**
   * The new equality deletes that cannot reach a copy: they are no newer, or match on a dropped
   * column.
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

  private static List<String> positionDeletes(AttemptBase head, ManifestEntry data) {
    return head.files().positionDeletesOf(data).stream().map(ContentFile::identity).toList();
  }
}
