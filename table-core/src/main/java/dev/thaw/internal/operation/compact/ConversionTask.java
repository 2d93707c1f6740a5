package dev.thaw.internal.operation.compact;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.read.deletes.EqualityJoin;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.roaringbitmap.RoaringBitmap;

/** Finds the rows of some data files that equality deletes match. It reads key columns only. */
public record ConversionTask(long snapshotId, Set<String> deleteFiles, List<String> dataFiles)
    implements TaskRunner.Task<ConversionTask.Matches> {
  /** The matching positions, possibly none, in each of the task's data files. */
  public record Matches(Map<String, RoaringBitmap> byDataFile) implements Serializable {}

  @Override
  public Matches run(LocalTaskRunner worker) {
    LiveFiles live = worker.filesOf(snapshotId);
    // Rows with a position delete count too, since a rollback may remove that delete.
    List<ManifestEntry> data =
        dataFiles.stream().map(file -> requireNonNull(live.find(file))).toList();
    List<ManifestEntry> deletes =
        live.deletes().stream()
            .filter(entry -> deleteFiles.contains(entry.file().location()))
            .toList();
    return new Matches(EqualityJoin.matches(live.files(), deletes, data, worker.workspace()));
  }
}
