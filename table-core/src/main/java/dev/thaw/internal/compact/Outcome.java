package dev.thaw.internal.compact;

import dev.thaw.internal.commit.FileChanges;
import dev.thaw.internal.manifest.ContentFile;
import java.util.List;

/**
 * What some commits of compaction did.
 *
 * @param refusedDataFiles inputs whose rewrite was dropped for a conflict
 */
public record Outcome(
    int removedDataFiles,
    long removedDataBytes,
    int addedDataFiles,
    long addedRows,
    int removedDeleteFiles,
    int removedEqualityDeleteFiles,
    int addedDeleteFiles,
    int refusedDataFiles) {
  public static final Outcome NOTHING = new Outcome(0, 0, 0, 0, 0, 0, 0, 0);

  static Outcome of(FileChanges changes, int refusedDataFiles) {
    List<ContentFile> removed = only(changes.removed(), ContentFile.Content.DATA);
    List<ContentFile> added = only(changes.added(), ContentFile.Content.DATA);
    return new Outcome(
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

  public Outcome plus(Outcome other) {
    return new Outcome(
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
