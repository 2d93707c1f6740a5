package dev.thaw.internal.write.files;

import static java.util.Objects.requireNonNull;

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
import dev.thaw.internal.storage.UnusedFiles;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Commits one flush as one snapshot, checked against the table as it is at each attempt. If the
 * flush would erase values of {@link AddedColumns}, the attempt commits a rewritten copy instead.
 */
public final class WriteCommit implements MetadataChange {
  /** In a snapshot's summary: it holds a rewritten copy of its flush. */
  private static final String REWRITTEN = "thaw.filled-added-fields";

  private final TableHandle table;
  private final CommitTarget destination;
  private final WrittenFiles written;
  private final Map<String, String> summary;
  private final SnapshotProducer producer;
  private Map<String, String> overrides = Map.of();
  private boolean leftOutDeletes;
  private @Nullable WrittenFiles rewritten;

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
    SchemaCompatibility.check(written.schema(), base.schema());
    StoredSnapshot parent = destination.parentIn(base);
    AddedColumns added = new AddedColumns(written.schema(), base.schema());
    if (!added.haveWriteDefaults() && !added.mayBeSetIn(base, parent)) {
      return addSnapshot(producer, base, place(written, base), added.unsetMark(parent));
    }
    rewritten = rewriteIfNeeded(base, added);
    return rewritten == null
        ? addSnapshot(producer, base, place(written, base), Map.of())
        : addSnapshot(producer, base, place(rewritten, base), Map.of(REWRITTEN, "true"));
  }

  private @Nullable WrittenFiles rewriteIfNeeded(TableMetadata base, AddedColumns added) {
    SnapshotProducer trial = new SnapshotProducer(table, destination);
    try {
      PlacedFiles placed = place(written, base);
      trial.skipFileCheck();
      TableMetadata tried = addSnapshot(trial, base, placed, Map.of());
      FlushRewriter rewriter =
          new FlushRewriter(
              table, tried, destination.parentIn(base), requireNonNull(trial.findIn(tried)), added);
      boolean hasRows = placed.files().stream().anyMatch(ContentFile::isData);
      return hasRows && (added.haveWriteDefaults() || rewriter.erasesValues())
          ? rewriter.rewrite(placed.files(), overrides)
          : null;
    } finally {
      trial.discardAttempt();
    }
  }

  private PlacedFiles place(WrittenFiles files, TableMetadata base) {
    Set<Integer> liveSpecs =
        table.manifests().manifestsOf(destination.parentIn(base)).stream()
            .filter(manifest -> !manifest.holdsDeletes())
            .filter(manifest -> manifest.counts() == null || manifest.counts().liveRows() > 0)
            .map(Manifest::specId)
            .collect(Collectors.toSet());
    // In a table without data, deletes would only slow readers down, and shut out those that
    // cannot apply them.
    leftOutDeletes = liveSpecs.isEmpty();
    return PlacedFiles.of(files, base.layout(), liveSpecs);
  }

  private TableMetadata addSnapshot(
      SnapshotProducer by, TableMetadata base, PlacedFiles placed, Map<String, String> entries) {
    Map<String, String> described = new LinkedHashMap<>(summary);
    described.putAll(entries);
    if (base.schema().hasKey()) {
      described.put(Differ.UPSERT_KEY, base.schema().keyIds().toString());
    }
    return by.apply(
        base.withLayout(placed.layout()), new FileChanges(placed.files(), List.of(), described));
  }

  /** Gives a rewritten copy the table properties that the flush's writer set for itself. */
  public void rewriteWith(Map<String, String> writersOverrides) {
    overrides = writersOverrides;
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
    if (rewritten != null) {
      rewritten.discard(table.storage());
    }
    rewritten = null;
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    rewritten = null;
  }

  /**
   * Call it after the commit. Deletes the files that the commit did not need, and returns the
   * snapshot if this object made it.
   */
  public @Nullable StoredSnapshot complete(TableMetadata committed) {
    StoredSnapshot snapshot = producer.findIn(committed);
    if (snapshot != null && snapshot.summary(REWRITTEN) != null) {
      written.discard(table.storage());
    } else if (snapshot != null
        && leftOutDeletes
        && snapshot.summary("added-delete-files") == null) {
      Stream<ContentFile> deletes = written.files().stream().filter(file -> !file.isData());
      UnusedFiles.delete(table.storage(), deletes.map(ContentFile::location).toList());
    }
    return snapshot;
  }
}
