package dev.thaw.internal.read.deletes;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Finds the equality deletes of an upsert whose keys get no new row from it. */
public final class UnreplacedKeys {
  private UnreplacedKeys() {}

  /** Their positions in the group's files, which are sorted by location. */
  public static List<FileRows> of(
      TableFiles files, EqualityGroup group, List<ManifestEntry> newFiles, Workspace workspace) {
    List<Probe> rows = newFiles.stream().map(Probe::whole).toList();
    List<Probe> deletes =
        group.entries().stream()
            .sorted(Comparator.comparing(entry -> entry.file().location()))
            .map(Probe::whole)
            .toList();
    TableFiles ahead =
        Probe.expecting(files, group, Stream.concat(rows.stream(), deletes.stream()).toList());
    // A new row removes the delete of its key, as a newer delete removes a row.
    new KeyJoin(workspace, inputs(rows, 1), List.of(), inputs(deletes, 0), KeySource.Side.DELETES)
        .run(ahead, group, null);
    return deletes.stream().map(Probe::data).toList();
  }

  private static List<KeyJoin.Input> inputs(List<Probe> files, long sequence) {
    int[] oneScope = {0};
    return files.stream().map(file -> new KeyJoin.Input(file, oneScope, sequence)).toList();
  }
}
