package dev.thaw.internal.operation.compact;

import static java.util.Objects.requireNonNull;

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
 * Decides whether rewritten files still stand for their inputs. It compares two sets of files, so
 * it holds across rollbacks and expired snapshots.
 *
 * <p>The new files keep the planned snapshot's sequence number. An equality delete since then is
 * therefore no conflict, as long as it reaches them just as it reaches their inputs.
 */
final class RewriteConflicts {
  private final RewritePlan plan;
  private final BranchFiles now;
  private final List<EqualityGroup> unsettled;
  private final List<EqualityGroup> newerScoped;

  RewriteConflicts(RewritePlan plan, BranchFiles now) {
    this.plan = plan;
    this.now = now;
    Layout layout = now.metadata().layout();
    List<ManifestEntry> unsettled = new ArrayList<>(plan.head().deletesNotIn(now));
    List<ManifestEntry> newerScoped = new ArrayList<>();
    for (ManifestEntry added : now.deletesNotIn(plan.head())) {
      if (added.dataSequence() <= plan.head().sequenceNumber()
          || !added.file().equalityIds().stream()
              .allMatch(id -> plan.output().schema().findField(id).isPresent())) {
        unsettled.add(added);
      } else if (!layout.spec(added.file().partition().specId()).isUnpartitioned()) {
        newerScoped.add(added);
      }
    }
    this.unsettled = EqualityGroup.of(unsettled, layout);
    this.newerScoped = EqualityGroup.of(newerScoped, layout);
  }

  /** Says what speaks against the commit, or returns null. */
  @Nullable String of(List<ManifestEntry> inputs, List<ContentFile> outputs) {
    if (!now.metadata().layout().specs().contains(plan.output().spec())) {
      return "removed the partition spec " + plan.output().spec().id();
    }
    for (ManifestEntry input : inputs) {
      String location = input.file().location();
      if (!now.has(input)) {
        return "removed " + location;
      } else if (!plan.head().positionDeleteIds(input).equals(now.positionDeleteIds(input))
          || reach(unsettled, input)) {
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
            .anyMatch(data -> reach(newerScoped, data))) {
      return "added equality deletes to a partition that rows move out of or into";
    }
    return null;
  }

  private static boolean reach(List<EqualityGroup> groups, ManifestEntry data) {
    return groups.stream().anyMatch(group -> group.mayApplyTo(data));
  }
}
