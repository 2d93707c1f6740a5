package dev.thaw.internal.write.files;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import java.util.List;

/**
 * The files of one flush, from one writer or from several that share no key. The schema and spec
 * are included, because expiry may remove them from the table before the commit.
 */
public record WrittenFiles(
    String tableUuid, Schema schema, PartitionSpec spec, List<ContentFile> files) {
  public WrittenFiles {
    files = List.copyOf(files);
  }

  /** Deletes the files, which must not have been committed. */
  public void discard(Storage storage) {
    UnusedFiles.delete(storage, files.stream().map(ContentFile::location).toList());
  }

  /** Joins what the writers of one job flushed at one checkpoint. */
  public static WrittenFiles join(List<WrittenFiles> parts) {
    return new WrittenFiles(
        parts.get(0).tableUuid,
        parts.get(0).schema,
        parts.get(0).spec,
        parts.stream().flatMap(part -> part.files.stream()).toList());
  }
}
