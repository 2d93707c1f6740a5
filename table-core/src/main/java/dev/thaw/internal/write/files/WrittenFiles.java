package dev.thaw.internal.write.files;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import java.util.List;

/**
 * The files of one flush, of one writer or of several that share no key, and what they were written
 * for. They carry the schema and spec themselves, since expiry may remove those from the table.
 */
public record WrittenFiles(
    String tableUuid, Schema schema, PartitionSpec spec, List<ContentFile> files) {
  public WrittenFiles {
    files = List.copyOf(files);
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
