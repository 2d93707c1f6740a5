package dev.thaw.internal.write.files;

import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.Leftovers;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Commits one flush as one snapshot, checked against the table as it is at each attempt. */
public final class WriteCommit implements MetadataChange {
  private final TableHandle table;
  private final CommitTarget destination;
  private final WrittenFiles written;
  private final Map<String, String> summary;
  private final SnapshotProducer producer;
  private boolean leftOutDeletes;

  public WriteCommit(
      TableHandle table,
      CommitTarget destination,
      WrittenFiles written,
      Map<String, String> summary) {
    this.table = table;
    this.destination = destination;
    this.written = written;
    this.summary = summary;
    this.producer = new SnapshotProducer(table, destination);
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    if (producer.findIn(base) != null) {
      return base;
    }
    table.checkSameTable(written.tableUuid(), base);
    SchemaFit.check(written.schema(), base.schema());
    Set<Integer> liveSpecs =
        table.manifests().manifestsOf(destination.parentIn(base)).stream()
            .filter(manifest -> !manifest.holdsDeletes())
            .filter(manifest -> manifest.counts() == null || manifest.counts().liveRows() > 0)
            .map(Manifest::specId)
            .collect(Collectors.toSet());
    // With no data to reach, deletes would only slow readers down, and shut out those that cannot
    // apply them.
    leftOutDeletes = liveSpecs.isEmpty();
    PlacedFiles placed = PlacedFiles.of(written, base.layout(), liveSpecs);
    Map<String, String> described = new LinkedHashMap<>(summary);
    if (base.schema().hasKey()) {
      described.put(Differ.UPSERT_KEY, base.schema().keyIds().toString());
    }
    return producer.apply(
        base.withLayout(placed.layout()), new FileChanges(placed.files(), List.of(), described));
  }

  /** See {@link SnapshotProducer#ruleOutEarlierAttempts}. */
  public void ruleOutEarlierAttempts() {
    producer.ruleOutEarlierAttempts();
  }

  /** See {@link SnapshotProducer#skipFileCheck}. */
  public void skipFileCheck() {
    producer.skipFileCheck();
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
  }

  /**
   * After the commit: deletes the files that it did not need, and returns its snapshot if it was
   * this one that made it.
   */
  public @Nullable StoredSnapshot complete(TableMetadata committed) {
    StoredSnapshot snapshot = producer.findIn(committed);
    if (snapshot != null && leftOutDeletes && snapshot.summary("added-delete-files") == null) {
      Leftovers.delete(
          table.storage(),
          written.files().stream()
              .filter(file -> file.content() != ContentFile.Content.DATA)
              .map(ContentFile::location)
              .toList());
    }
    return snapshot;
  }
}
