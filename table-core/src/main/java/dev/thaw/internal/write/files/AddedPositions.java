package dev.thaw.internal.write.files;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.read.deletes.PositionBitmaps;
import dev.thaw.internal.read.deletes.PositionIndex;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.RoaringBitmap;

/**
 * Adds positions to the deletes of data files, commit after commit. In format version 2 a new
 * delete file takes in the data file's smaller ones, so their number grows only with the logarithm
 * of the deleted rows.
 *
 * @param known is given the new delete files, so that the next commit need not read them
 */
public record AddedPositions(
    LiveFiles head, PositionBitmaps known, int formatVersion, WritePlan plan, NewFiles created) {
  // Writing a file costs about as much as this many positions.
  private static final long ALWAYS_TAKEN_IN = 4096;

  /**
   * The new delete files, and those that they replace. Rows that are deleted already are left out.
   */
  public FileChanges write(Map<String, RoaringBitmap> byDataFile) {
    List<ManifestEntry> hit =
        head.data().stream()
            .filter(
                data ->
                    !byDataFile.getOrDefault(data.file().location(), new RoaringBitmap()).isEmpty())
            .toList();
    known.load(head.files(), hit, head::positionDeletesOf);
    List<FileRows> contents = new ArrayList<>();
    List<ContentFile> replaced = new ArrayList<>();
    for (ManifestEntry data : hit) {
      List<ContentFile> earlier = head.positionDeletesOf(data);
      RoaringBitmap deleted = known.deletedBy(data.file(), earlier);
      RoaringBitmap added =
          RoaringBitmap.andNot(requireNonNull(byDataFile.get(data.file().location())), deleted);
      if (!added.isEmpty()) {
        List<ContentFile> takenIn = takenIn(earlier, added.getLongCardinality());
        added.or(formatVersion >= 3 ? deleted : known.deletedBy(data.file(), takenIn));
        contents.add(new FileRows(data, added));
        replaced.addAll(takenIn);
      }
    }
    TableProperties properties = plan.withFileSize(WritePlan.NO_FILE_SIZE).properties();
    List<ContentFile> written =
        PositionDeleteWriter.writeExactly(contents, formatVersion, properties, created);
    // The lists match unless a delete file was split, which takes a billion rows.
    for (int i = 0; i < contents.size() && written.size() == contents.size(); i++) {
      known.remember(contents.get(i).file().location(), written.get(i), contents.get(i).rows());
    }
    return new FileChanges(written, replaced, Map.of());
  }

  /** A delete file of several data files stays, since the others need it. */
  private List<ContentFile> takenIn(List<ContentFile> earlier, long added) {
    List<ContentFile> taken = new ArrayList<>();
    long rows = added;
    for (ContentFile file :
        earlier.stream()
            .filter(deletes -> PositionIndex.onlyDataFile(deletes) != null)
            .sorted(Comparator.comparingLong(ContentFile::recordCount))
            .toList()) {
      if (formatVersion >= 3 || file.recordCount() <= Math.max(ALWAYS_TAKEN_IN, rows)) {
        taken.add(file);
        rows += file.recordCount();
      }
    }
    return taken;
  }
}
