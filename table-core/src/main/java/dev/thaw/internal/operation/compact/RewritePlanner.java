package dev.thaw.internal.operation.compact;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.operation.edit.RowPredicate;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.order.SortOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the files that {@code rewrite_data_files} rewrites, by Iceberg's rules. */
record RewritePlanner(BranchFiles head, RewriteOptions options) {
  /** Files of earlier specs form one group, since their rows are partitioned again. */
  private static final Partition EARLIER_SPECS = new Partition(-1, List.of());

  // Every task reads the global deletes, so beyond this many, small groups share tasks.
  private static final int ENOUGH_TASKS = 64;
  // Files of different slices are not merged once each side has 1/16 of the target size.
  private static final int LEAST_SLICE_SHARE = 16;

  RewritePlan plan(WritePlan output, Condition where, @Nullable SortOrder order) {
    Map<Partition, List<ManifestEntry>> byPartition = new LinkedHashMap<>();
    RowPredicate wanted = new RowPredicate.Passing(where);
    Layout layout = head.metadata().layout();
    head.files().data().stream()
        .filter(data -> wanted.onFile(data.file(), layout) != RowPredicate.Verdict.NONE)
        .filter(data -> isSmall(data) || needsRewrite(data))
        .sorted(
            Comparator.<ManifestEntry>comparingInt(data -> head.slicesOf(data).middle())
                .thenComparingLong(ManifestEntry::dataSequence)
                .thenComparing(data -> data.file().location()))
        .forEach(
            data ->
                byPartition
                    .computeIfAbsent(
                        hasEarlierSpec(data) ? EARLIER_SPECS : data.file().partition(),
                        key -> new ArrayList<>())
                    .add(data));
    List<List<ManifestEntry>> groups =
        limited(
            byPartition.values().stream()
                .flatMap(files -> groupsOf(files).stream())
                .filter(this::isWorthIt)
                .flatMap(group -> order == null ? binsOf(group) : Stream.of(group))
                .sorted(jobOrder())
                .toList());
    return RewritePlan.of(
        head, output, order, 1, options.sizes(), groups, 1 + groups.size() / ENOUGH_TASKS);
  }

  private boolean isSmall(ManifestEntry data) {
    return data.file().sizeInBytes() < options.sizes().min();
  }

  private boolean hasEarlierSpec(ManifestEntry data) {
    return data.file().partition().specId() != head.metadata().layout().spec().id();
  }

  /** Whether the file gains from a rewrite even alone. */
  private boolean needsRewrite(ManifestEntry data) {
    return options.get(RewriteOptions.REWRITE_ALL)
        || hasEarlierSpec(data)
        || data.file().sizeInBytes() > options.sizes().max()
        || head.deletedRows(data)
            >= options.get(RewriteOptions.DELETE_RATIO) * data.file().recordCount()
        || (options.has(RewriteOptions.DELETE_FILES)
            && deleteFilesOf(data) >= options.get(RewriteOptions.DELETE_FILES));
  }

  private int deleteFilesOf(ManifestEntry data) {
    return head.files().positionDeletesOf(data).size()
        + head.files().equalityDeletesOf(data).size();
  }

  private List<List<ManifestEntry>> groupsOf(List<ManifestEntry> files) {
    List<List<ManifestEntry>> groups = new ArrayList<>();
    int start = 0;
    long bytes = 0;
    for (int i = 0; i < files.size(); i++) {
      long size = files.get(i).file().sizeInBytes();
      if (i > start
          && (bytes + size > options.get(RewriteOptions.GROUP_BYTES)
              || i - start == options.get(RewriteOptions.GROUP_FILES))) {
        groups.add(files.subList(start, i));
        start = i;
        bytes = 0;
      }
      bytes += size;
    }
    groups.add(files.subList(start, files.size()));
    return groups;
  }

  private boolean isWorthIt(List<ManifestEntry> group) {
    return (group.size() > 1
            && (group.size() >= options.get(RewriteOptions.MIN_FILES)
                || FileSizes.of(group) > options.sizes().target()))
        || group.stream().anyMatch(this::needsRewrite);
  }

  /** Without a sort, a group need not be one task. */
  private Stream<List<ManifestEntry>> binsOf(List<ManifestEntry> group) {
    List<List<ManifestEntry>> bins = new ArrayList<>();
    int start = 0;
    int lastSlice = -1;
    long bytes = 0;
    for (int i = 0; i < group.size(); i++) {
      SliceRange slices = head.slicesOf(group.get(i));
      if (i > start
          && slices.first() > lastSlice
          && bytes >= options.sizes().target() / LEAST_SLICE_SHARE) {
        bins.addAll(options.sizes().bins(group.subList(start, i)));
        start = i;
        bytes = 0;
      }
      lastSlice = i == start ? slices.last() : Math.max(lastSlice, slices.last());
      bytes += group.get(i).file().sizeInBytes();
    }
    bins.addAll(options.sizes().bins(group.subList(start, group.size())));
    return bins.stream()
        .filter(bin -> bin.size() > 1 || needsRewrite(bin.get(0)) || deleteFilesOf(bin.get(0)) > 0);
  }

  private Comparator<List<ManifestEntry>> jobOrder() {
    String order = options.get(RewriteOptions.JOB_ORDER);
    Comparator<List<ManifestEntry>> ascending =
        Comparator.comparingLong(
            group ->
                order.startsWith("bytes")
                    ? FileSizes.of(group)
                    : order.startsWith("files") ? group.size() : 0);
    return order.endsWith("desc") ? ascending.reversed() : ascending;
  }

  private List<List<ManifestEntry>> limited(List<List<ManifestEntry>> groups) {
    List<List<ManifestEntry>> taken = new ArrayList<>();
    long left = options.get(RewriteOptions.MAX_FILES);
    for (List<ManifestEntry> group : groups) {
      if (left > 0) {
        taken.add(group.subList(0, (int) Math.min(left, group.size())));
      }
      left -= group.size();
    }
    return taken;
  }
}
