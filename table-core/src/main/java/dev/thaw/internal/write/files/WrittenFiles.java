package dev.thaw.internal.write.files;

import dev.thaw.internal.base.path.FileNames;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Schema;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The files of one flush, from one writer or from several that share no key. The schema and spec
 * are included, because expiry may remove them from the table before the commit.
 *
 * @param files the data and equality delete files
 * @param mergeRules describes the rules that the rows were merged by. Null for rows that are to be
 *     stored as they are, whatever the table's rules.
 */
public record WrittenFiles(
    String tableUuid,
    Schema schema,
    PartitionSpec spec,
    List<ContentFile> files,
    List<WriterPart> parts,
    @Nullable String mergeRules) {

  public WrittenFiles {
    files = List.copyOf(files);
    parts = List.copyOf(parts);
  }

  public WrittenFiles(
      String tableUuid, Schema schema, PartitionSpec spec, List<ContentFile> files) {
    this(tableUuid, schema, spec, files, List.of(), null);
  }

  /** With the parts' side files. It is empty only if no change was written. */
  public List<ContentFile> allFiles() {
    return Stream.concat(files.stream(), parts.stream().flatMap(WriterPart::sideFiles)).toList();
  }

  /** The ids of the writers, also of one that only announces itself. */
  public Set<String> writers() {
    return Stream.concat(
            allFiles().stream().map(file -> FileNames.writerOf(file.location())),
            parts.stream().map(WriterPart::writer))
        .collect(Collectors.toSet());
  }

  /** Deletes the files, which must not have been committed. */
  public void discard(Storage storage) {
    UnusedFiles.delete(storage, allFiles().stream().map(ContentFile::location).toList());
  }

  /** Joins what the writers of one job flushed at one checkpoint. */
  public static WrittenFiles join(List<WrittenFiles> flushed) {
    WrittenFiles first = flushed.get(0);
    return new WrittenFiles(
        first.tableUuid,
        first.schema,
        first.spec,
        flushed.stream().flatMap(own -> own.files.stream()).toList(),
        flushed.stream().flatMap(own -> own.parts.stream()).toList(),
        first.mergeRules);
  }
}
