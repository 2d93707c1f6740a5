package dev.thaw.internal.write.files;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.LongVector;
import dev.thaw.internal.format.puffin.DeletionVectors;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.PositionDeletes;
import dev.thaw.internal.read.deletes.PositionIndex;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.FileMetrics;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Writes position deletes: delete files in format version 2, deletion vectors from version 3. */
public final class PositionDeleteWriter {
  /** The rows to delete from a data file, and its existing position deletes. */
  public record Deletion(FileRows data, List<ContentFile> earlierDeletes) {}

  private PositionDeleteWriter() {}

  /** Returns the new delete files and those that they replace. Each data file may be given once. */
  public static FileChanges write(
      List<Deletion> deletions,
      int formatVersion,
      TableProperties properties,
      TableFiles files,
      NewFiles created) {
    List<FileRows> contents = deletions.stream().map(Deletion::data).toList();
    if (formatVersion < 3) {
      return new FileChanges(
          writeExactly(contents, formatVersion, properties, created), List.of(), Map.of());
    }
    // A data file has at most one vector, which must include all its earlier position deletes.
    PositionDeletes earlier = new PositionDeletes(files);
    List<FileRows> survivors = new ArrayList<>();
    for (Deletion deletion : deletions) {
      survivors.add(FileRows.allExcept(deletion.data().entry(), deletion.data().rows()));
      earlier.add(survivors.get(survivors.size() - 1), deletion.earlierDeletes());
    }
    earlier.apply();
    List<ContentFile> superseded =
        deletions.stream()
            .flatMap(deletion -> deletion.earlierDeletes().stream())
            .filter(deletes -> PositionIndex.onlyDataFile(deletes) != null)
            .toList();
    List<FileRows> merged =
        survivors.stream().map(rows -> FileRows.allExcept(rows.entry(), rows.rows())).toList();
    return new FileChanges(asVectors(merged, created), superseded, Map.of());
  }

  /** Writes just these positions, and returns the files in the same order. */
  static List<ContentFile> writeExactly(
      List<FileRows> contents, int formatVersion, TableProperties properties, NewFiles created) {
    return formatVersion >= 3
        ? asVectors(contents, created)
        : created.together(() -> asDeleteFiles(contents, properties, created));
  }

  private static List<ContentFile> asDeleteFiles(
      List<FileRows> contents, TableProperties properties, NewFiles created) {
    RollingWriter.Template template =
        new RollingWriter.Template(
            ContentFile.Content.POSITION_DELETES,
            MetadataColumns.POSITION_DELETE,
            List.of(),
            "-deletes",
            properties,
            new MetricsPolicy(MetadataColumns.POSITION_DELETE));
    List<ContentFile> added = new ArrayList<>();
    for (FileRows deleted : contents) {
      ContentFile data = deleted.file();
      byte[] path = data.location().getBytes(UTF_8);
      try (RollingWriter writer = new RollingWriter(created, template, data.partition(), "")) {
        Batch batch = Batch.empty(MetadataColumns.POSITION_DELETE);
        for (IntIterator positions = deleted.rows().getIntIterator(); positions.hasNext(); ) {
          ((BytesVector) batch.column(0)).append(path);
          ((LongVector) batch.column(1)).append(positions.next());
          batch.endRow();
          if (batch.isFull() || !positions.hasNext()) {
            writer.write(batch);
            batch.clear();
          }
        }
        ContentFile.Target target = new ContentFile.Target(data.location(), null, null);
        writer.finish().forEach(file -> added.add(file.withTarget(target)));
      }
    }
    return added;
  }

  private static List<ContentFile> asVectors(List<FileRows> contents, NewFiles created) {
    if (contents.isEmpty()) {
      return List.of();
    }
    Map<String, RoaringBitmap> positions = new LinkedHashMap<>();
    contents.forEach(deleted -> positions.put(deleted.file().location(), deleted.rows()));
    String location = created.next("", "-deletes.puffin");
    DeletionVectors.Written written = DeletionVectors.write(created.storage(), location, positions);
    List<ContentFile> added = new ArrayList<>();
    for (FileRows deleted : contents) {
      ContentFile data = deleted.file();
      DeletionVectors.Blob blob = requireNonNull(written.blobs().get(data.location()));
      added.add(
          new ContentFile(
              ContentFile.Content.POSITION_DELETES,
              location,
              ContentFile.PUFFIN,
              data.partition(),
              blob.cardinality(),
              written.fileSize(),
              FileMetrics.NONE,
              List.of(),
              new ContentFile.Target(data.location(), blob.offset(), blob.size()),
              ContentFile.Details.ofNewFile(List.of())));
    }
    return added;
  }
}
