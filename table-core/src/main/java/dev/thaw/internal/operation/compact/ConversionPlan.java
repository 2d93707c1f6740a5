package dev.thaw.internal.operation.compact;

import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Equality deletes that are to become position deletes.
 *
 * @param affected the data files that they may apply to
 */
public record ConversionPlan(
    BranchFiles head, List<ManifestEntry> deletes, List<ManifestEntry> affected) {
  // Tasks are large, because each one reads all the deletes.
  private static final long ROWS_PER_TASK = 32 << 20;
  private static final int FILES_PER_TASK = 10_000;

  /** Plans the chosen equality deletes, except those that apply to no data file. */
  public static ConversionPlan of(BranchFiles head, Predicate<ManifestEntry> chosen) {
    List<ManifestEntry> candidates = head.files().deletes().stream().filter(chosen).toList();
    List<EqualityGroup> groups = EqualityGroup.of(candidates, head.metadata().layout());
    Set<String> applying = new HashSet<>();
    List<ManifestEntry> affected = new ArrayList<>();
    for (ManifestEntry data : head.files().data()) {
      List<ManifestEntry> own =
          groups.stream().flatMap(group -> group.deletesOf(data).stream()).toList();
      own.forEach(entry -> applying.add(entry.file().identity()));
      if (!own.isEmpty()) {
        affected.add(data);
      }
    }
    affected.sort(Comparator.comparingInt(data -> head.slicesOf(data).middle()));
    return new ConversionPlan(
        head,
        candidates.stream().filter(entry -> applying.contains(entry.file().identity())).toList(),
        affected);
  }

  public List<ConversionTask> tasks() {
    Set<String> deleteFiles =
        deletes.stream().map(entry -> entry.file().location()).collect(Collectors.toSet());
    List<ConversionTask> tasks = new ArrayList<>();
    List<String> pending = new ArrayList<>();
    long rows = 0;
    for (int i = 0; i < affected.size(); i++) {
      pending.add(affected.get(i).file().location());
      rows += affected.get(i).file().recordCount();
      if (i == affected.size() - 1 || rows >= ROWS_PER_TASK || pending.size() == FILES_PER_TASK) {
        tasks.add(new ConversionTask(head.snapshotId(), deleteFiles, List.copyOf(pending)));
        pending.clear();
        rows = 0;
      }
    }
    return tasks;
  }
}
