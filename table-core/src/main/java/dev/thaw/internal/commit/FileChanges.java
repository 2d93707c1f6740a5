package dev.thaw.internal.commit;

import dev.thaw.internal.manifest.ContentFile;
import java.util.List;
import java.util.Map;

/**
 * What one snapshot does to the table's files.
 *
 * @param summary entries for the snapshot's summary, beside the standard ones
 */
public record FileChanges(
    List<ContentFile> added, List<ContentFile> removed, Map<String, String> summary) {
  /** Iceberg's name for a change of this shape. */
  String operation() {
    boolean addsData = added.stream().anyMatch(file -> file.content() == ContentFile.Content.DATA);
    boolean removesRows =
        !removed.isEmpty()
            || added.stream().anyMatch(file -> file.content() != ContentFile.Content.DATA);
    return !removesRows ? "append" : addsData ? "overwrite" : "delete";
  }
}
