package dev.thaw.internal.read.deletes;

import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/**
 * Finds the equality deletes of an upsert whose keys get no new row from it. The new rows' keys go
 * into a map, in several passes if they exceed the memory budget.
 */
public final class UnreplacedKeys {
  private static final int SCOPE = 0;
  private static final int MIN_KEYS_PER_PASS = 16;

  private final List<Probe> newFiles;
  private final List<Probe> deletes;
  private final long memoryBytes;

  private UnreplacedKeys(List<Probe> newFiles, List<Probe> deletes, long memoryBytes) {
    this.newFiles = newFiles;
    this.deletes = deletes;
    this.memoryBytes = memoryBytes;
  }

  /** Their positions in the group's files, which are sorted by location. */
  public static List<FileRows> of(
      TableFiles files, EqualityGroup group, List<ManifestEntry> newFiles, long memoryBytes) {
    List<Probe> rows = newFiles.stream().map(Probe::whole).toList();
    List<Probe> deletes =
        group.entries().stream()
            .sorted(Comparator.comparing(entry -> entry.file().location()))
            .map(Probe::whole)
            .toList();
    TableFiles ahead =
        Probe.expecting(files, group, Stream.concat(rows.stream(), deletes.stream()).toList());
    new UnreplacedKeys(rows, deletes, memoryBytes).run(new JoinPass(ahead, group, null, 0, 0));
    return deletes.stream().map(Probe::data).toList();
  }

  private void run(JoinPass pass) {
    if (!tryPass(pass)) {
      pass.halves().forEach(this::run);
    }
  }

  /** A new row removes the delete of its key, as a newer delete removes a row. */
  private boolean tryPass(JoinPass pass) {
    long rows = newFiles.stream().mapToLong(file -> file.entry().file().recordCount()).sum();
    DeleteSequences replaced = new DeleteSequences(rows, memoryBytes);
    for (Probe file : newFiles) {
      boolean fits =
          pass.visit(
              file,
              replaced.recording(JoinPass.RowPicker.ALL),
              keys -> {
                replaced.add(SCOPE, keys, 1);
                return replaced.neededBytes() <= memoryBytes
                    || replaced.size() <= MIN_KEYS_PER_PASS
                    || !pass.canBeHalved();
              });
      if (!fits) {
        return false;
      }
    }
    for (Probe file : deletes) {
      RoaringBitmap positions = new RoaringBitmap();
      pass.visit(
          file,
          replaced.possiblyKnown(),
          keys -> {
            replaced.collectDeleted(SCOPE, keys, 0, positions);
            return true;
          });
      file.data().rows().andNot(positions);
    }
    return true;
  }
}
