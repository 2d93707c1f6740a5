package dev.thaw.internal.write;

import dev.thaw.internal.manifest.ContentFile;
import java.util.List;

/**
 * The files of one flush, of one writer or of several that share no key, and the table and schema
 * they were written for.
 */
public record WrittenFiles(String tableUuid, int schemaId, List<ContentFile> files) {
  public WrittenFiles {
    files = List.copyOf(files);
  }

  /** Joins what the writers of one job flushed at one checkpoint. */
  public static WrittenFiles join(List<WrittenFiles> parts) {
    return new WrittenFiles(
        parts.get(0).tableUuid,
        parts.get(0).schemaId,
        parts.stream().flatMap(part -> part.files.stream()).toList());
  }
}
