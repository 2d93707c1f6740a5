package dev.thaw.internal.operation.compact;

import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The size that data files should have, and the range within which they are left alone. */
public record FileSizes(long min, long target, long max) {
  public static FileSizes around(long target) {
    return new FileSizes(
        (long) (0.75 * target), target, Math.max(target + 1, (long) (1.8 * target)));
  }

  public static long of(Collection<ManifestEntry> files) {
    return files.stream().mapToLong(entry -> entry.file().sizeInBytes()).sum();
  }

  /** Packs files, in order, into bins that each make about one new file. */
  public List<List<ManifestEntry>> bins(List<ManifestEntry> files) {
    List<List<ManifestEntry>> bins = new ArrayList<>();
    long bytes = 0;
    for (ManifestEntry entry : files) {
      if (bins.isEmpty() || (bytes >= min && bytes + entry.file().sizeInBytes() > target)) {
        bins.add(new ArrayList<>());
        bytes = 0;
      }
      bins.get(bins.size() - 1).add(entry);
      bytes += entry.file().sizeInBytes();
    }
    return bins;
  }
}
