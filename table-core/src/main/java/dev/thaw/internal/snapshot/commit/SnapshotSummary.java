package dev.thaw.internal.snapshot.commit;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The counts in a snapshot's summary, by Iceberg's names. */
final class SnapshotSummary {
  private static final List<String> TOTALS =
      List.of(
          "records",
          "files-size",
          "data-files",
          "delete-files",
          "position-deletes",
          "equality-deletes");

  private SnapshotSummary() {}

  static Map<String, String> of(
      FileChanges changes, @Nullable StoredSnapshot parent, int manifestCount) {
    Map<String, String> summary = new LinkedHashMap<>();
    summary.put("operation", changes.operation());
    Map<String, Long> added = measure(changes.added());
    Map<String, Long> removed = measure(changes.removed());
    added.forEach((name, count) -> summary.put("added-" + name, count.toString()));
    removed.forEach((name, count) -> summary.put(removedKey(name), count.toString()));
    for (String name : TOTALS) {
      Long before = parent == null ? Long.valueOf(0) : parent.count("total-" + name);
      if (before != null) {
        long change = added.getOrDefault(name, 0L) - removed.getOrDefault(name, 0L);
        summary.put("total-" + name, Long.toString(before + change));
      }
    }
    long partitions =
        Stream.concat(changes.added().stream(), changes.removed().stream())
            .map(ContentFile::partition)
            .distinct()
            .count();
    summary.put("changed-partition-count", Long.toString(partitions));
    summary.put("manifests-listed", Integer.toString(manifestCount));
    summary.put("engine-name", StoredSnapshot.THAW);
    summary.putAll(changes.summary());
    return summary;
  }

  private static String removedKey(String name) {
    return (name.equals("data-files") || name.equals("records") ? "deleted-" : "removed-") + name;
  }

  private static Map<String, Long> measure(List<ContentFile> files) {
    Map<String, Long> counts = new LinkedHashMap<>();
    BiConsumer<String, Long> add = (name, amount) -> counts.merge(name, amount, Long::sum);
    for (ContentFile file : files) {
      ContentFile.Target target = file.target();
      add.accept(
          "files-size",
          target != null && target.size() != null ? target.size() : file.sizeInBytes());
      if (file.isData()) {
        add.accept("data-files", 1L);
        add.accept("records", file.recordCount());
      } else {
        String kind =
            file.content() == ContentFile.Content.EQUALITY_DELETES ? "equality" : "position";
        add.accept("delete-files", 1L);
        add.accept(file.isDeletionVector() ? "dvs" : kind + "-delete-files", 1L);
        add.accept(kind + "-deletes", file.recordCount());
      }
    }
    return counts;
  }
}
