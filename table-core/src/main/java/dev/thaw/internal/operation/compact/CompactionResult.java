package dev.thaw.internal.operation.compact;

import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import java.util.List;

/**
 * The totals of one or more compaction commits.
 *
 * @param refusedDataFiles input files whose rewrite was dropped because of a conflict
 */
public record CompactionResult(
    int removedDataFiles,
    long removedDataBytes,
    int addedDataFiles,
    long addedRows,
    int removedDeleteFiles,
    int removedEqualityDeleteFiles,
    int addedDeleteFiles,
    int refusedDataFiles) {
  public static final CompactionResult NOTHING = new CompactionResult(0, 0, 0, 0, 0, 0, 0, 0);

  static CompactionResult of(FileChanges changes, int refusedDataFiles) {
    List<ContentFile> removed = only(changes.removed(), ContentFile.Content.DATA);
    List<ContentFile> added = only(changes.added(), ContentFile.Content.DATA);
    return new CompactionResult(
        removed.size(),
        removed.stream().mapToLong(ContentFile::sizeInBytes).sum(),
        added.size(),
        added.stream().mapToLong(ContentFile::recordCount).sum(),
        changes.removed().size() - removed.size(),
        only(changes.removed(), ContentFile.Content.EQUALITY_DELETES).size(),
        changes.added().size() - added.size(),
        refusedDataFiles);
  }

  private static List<ContentFile> only(List<ContentFile> files, ContentFile.Content content) {
    return files.stream().filter(file -> file.content() == content).toList();
  }

  public CompactionResult plus(CompactionResult other) {
    return new CompactionResult(
        removedDataFiles + other.removedDataFiles,
        removedDataBytes + other.removedDataBytes,
        addedDataFiles + other.addedDataFiles,
        addedRows + other.addedRows,
        removedDeleteFiles + other.removedDeleteFiles,
        removedEqualityDeleteFiles + other.removedEqualityDeleteFiles,
        addedDeleteFiles + other.addedDeleteFiles,
        refusedDataFiles + other.refusedDataFiles);
  }
}
