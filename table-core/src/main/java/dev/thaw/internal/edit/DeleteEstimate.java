package dev.thaw.internal.edit;

import dev.thaw.internal.commit.Destination;
import dev.thaw.internal.condition.Condition;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.manifest.ManifestEntry;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.sort.Workspace;
import dev.thaw.internal.store.TableHandle;

/** How much work a delete is, from metadata alone. */
public final class DeleteEstimate {
  private DeleteEstimate() {}

  /**
   * The size of the files that it must look into. Those that it wholly covers or misses count
   * nothing.
   */
  public static long bytesToRead(TableHandle table, Destination destination, Condition condition) {
    TableMetadata metadata = table.metadata();
    RowTest test = new RowTest.Passing(condition);
    return Head.of(table, metadata, destination.parentIn(metadata), Workspace.standard())
        .files()
        .data()
        .stream()
        .map(ManifestEntry::file)
        .filter(file -> test.onFile(file, metadata.layout()) == RowTest.Verdict.SOME)
        .mapToLong(ContentFile::sizeInBytes)
        .sum();
  }
}
