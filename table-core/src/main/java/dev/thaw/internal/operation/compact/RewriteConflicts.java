package dev.thaw.internal.operation.compact;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides whether rewritten files still have the same rows as their inputs. It compares two sets of
 * files rather than history, so it works across rollbacks and expired snapshots.
 *
 * <p>The new files keep the planned snapshot's sequence number. So a later equality delete is no
 * conflict, as long as it applies to them just as it does to their inputs. Position deletes are
 * left to {@link CarriedDeletes}.
 */
final class RewriteConflicts {
  private final RewritePlan plan;
  private final BranchFiles now;
  private final boolean outdated;
  // Deletes that were removed, or that apply to the inputs and not to the new files.
  private final List<EqualityGroup> conflicting;
  // New deletes of single partitions, which conflict only if rows change partition.
  private final List<EqualityGroup> newerScoped;

  RewriteConflicts(RewritePlan plan, BranchFiles now) {
    this.plan = plan;
    this.now = now;
    this.outdated = SinkTag.isOutdated(plan.output(), now.metadata());
    Layout layout = now.metadata().layout();
    List<ManifestEntry> conflicting = new ArrayList<>(plan.head().deletesNotIn(now));
    List<ManifestEntry> newerScoped = new ArrayList<>();
    for (ManifestEntry added : now.deletesNotIn(plan.head())) {
      if (added.dataSequence() <= plan.head().sequenceNumber()
          || !added.file().equalityIds().stream()
              .allMatch(id -> plan.output().schema().findField(id).isPresent())) {
        conflicting.add(added);
      } else if (!layout.spec(added.file().partition().specId()).isUnpartitioned()) {
        newerScoped.add(added);
      }
    }
    this.conflicting = EqualityGroup.of(conflicting, layout);
    this.newerScoped = EqualityGroup.of(newerScoped, layout);
  }

  /** Describes what another commit did that conflicts, or returns null if nothing does. */
  @Nullable String of(List<ManifestEntry> inputs, List<ContentFile> outputs) {
    if (!now.metadata().layout().specs().contains(plan.output().spec())) {
      return "removed the partition spec " + plan.output().spec().id();
    } else if (outdated) {
      return "was made by a later run of the sink";
    }
    for (ManifestEntry input : inputs) {
      String location = input.file().location();
      if (!now.has(input)) {
        return "removed " + location;
      } else if (EqualityGroup.mayApplyTo(conflicting, input)) {
        return "changed the deletes of " + location;
      } else if (!input.hasRowIdsOf(requireNonNull(now.files().find(location)))) {
        return "gave row ids to " + location;
      }
    }
    Set<Partition> before =
        inputs.stream().map(input -> input.file().partition()).collect(Collectors.toSet());
    boolean rowsMove =
        before.stream().anyMatch(partition -> partition.specId() != plan.output().spec().id())
            || outputs.stream().anyMatch(file -> !before.contains(file.partition()));

    if (rowsMove
        && Stream.concat(inputs.stream(), outputs.stream().map(plan::entryOf))
            .anyMatch(data -> EqualityGroup.mayApplyTo(newerScoped, data))) {
      return "added equality deletes to a partition that rows move out of or into";
    }
    return null;
  }
}
