package dev.thaw.internal.snapshot.manifest;

import dev.thaw.internal.format.avro.AvroReader;
import dev.thaw.io.Storage;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The files that a manifest or manifest list names, read without the snapshot that it was for.
 *
 * @param removed those that a manifest records as removed from the table
 * @param listSequence a list's sequence number; null for a manifest
 */
public record NamedFiles(List<String> all, List<String> removed, @Nullable Long listSequence) {

  /** Returns null for an Avro file of any other kind, which it does not read to its end. */
  public static @Nullable NamedFiles in(Storage storage, String location) {
    String kind = AvroReader.recordName(storage.open(location));
    if (!kind.equals("manifest_entry") && !kind.equals("manifest_file")) {
      return null;
    }
    List<String> removed = new ArrayList<>();
    AvroFiles.Content<String> content =
        AvroFiles.parse(location, storage.readAll(location), record -> pathOf(record, removed));
    if (kind.equals("manifest_entry")) {
      return new NamedFiles(content.records(), removed, null);
    }
    String sequence = content.header().apply("sequence-number");
    return new NamedFiles(
        content.records(), removed, sequence == null ? 0 : Long.parseLong(sequence));
  }

  private static String pathOf(AvroRecord record, List<String> removed) {
    if (record.find(FieldIds.MANIFEST_PATH) != null) {
      return record.text(FieldIds.MANIFEST_PATH);
    }
    String path = record.record(FieldIds.DATA_FILE).text(FieldIds.FILE_PATH);
    if (ManifestEntry.Status.BY_ID.get((int) record.number(FieldIds.STATUS))
        == ManifestEntry.Status.DELETED) {
      removed.add(path);
    }
    return path;
  }
}
