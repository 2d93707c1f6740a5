package dev.thaw.internal.snapshot.commit;

import dev.thaw.internal.snapshot.manifest.ContentFile;
import java.util.List;
import java.util.Map;

/**
 * What one snapshot does to the table's files.
 *
 * @param operation Iceberg's name for the change
 * @param summary entries for the snapshot's summary, beside the standard ones
 * @param keptSequences by file identity, the data sequence numbers of added files that hold older
 *     rows. Keeping the old number makes newer equality deletes still apply to them.
 */
public record FileChanges(
    String operation,
    List<ContentFile> added,
    List<ContentFile> removed,
    Map<String, String> summary,
    Map<String, Long> keptSequences) {

  /** Derives the operation from the kinds of file that are added and removed. */
  public FileChanges(
      List<ContentFile> added, List<ContentFile> removed, Map<String, String> summary) {
    this(operationOf(added, removed), added, removed, summary, Map.of());
  }

  private static String operationOf(List<ContentFile> added, List<ContentFile> removed) {
    boolean addsData = added.stream().anyMatch(ContentFile::isData);
    boolean removesRows = !removed.isEmpty() || added.stream().anyMatch(file -> !file.isData());
    return !removesRows ? "append" : addsData ? "overwrite" : "delete";
  }

  public FileChanges keeping(Map<String, Long> sequences) {
    return new FileChanges(operation, added, removed, summary, sequences);
  }
}
