package dev.thaw.internal.operation.edit;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;

/** How much work a delete is, from metadata alone. */
public final class DeleteEstimate {
  private DeleteEstimate() {}

  /**
   * The size of the files that it must look into. Those that it wholly covers or misses count
   * nothing.
   */
  public static long bytesToRead(TableHandle table, CommitTarget destination, Condition condition) {
    TableMetadata metadata = table.metadata();
    RowPredicate test = new RowPredicate.Passing(condition);
    return AttemptBase.of(table, metadata, destination.parentIn(metadata), Workspace.standard())
        .files()
        .data()
        .stream()
        .map(ManifestEntry::file)
        .filter(file -> test.onFile(file, metadata.layout()) == RowPredicate.Verdict.SOME)
        .mapToLong(ContentFile::sizeInBytes)
        .sum();
  }
}
