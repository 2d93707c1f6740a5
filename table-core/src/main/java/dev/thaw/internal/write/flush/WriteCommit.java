package dev.thaw.internal.write.flush;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.read.deletes.EqualityJoin;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.DroppedDeletes;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.internal.write.files.AddedPositions;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PlacedFiles;
import dev.thaw.internal.write.files.SchemaCompatibility;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.internal.write.files.WriterPart;
import dev.thaw.internal.write.files.WrittenFiles;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Commits one flush as one snapshot, checked against the table as it is at each attempt. An attempt
 * merges changes again if it must ({@link Remerge}), finds the positions to delete if the table
 * asks for that ({@link ReplacedRows}), and rewrites a flush that would erase {@link AddedColumns}.
 */
public final class WriteCommit implements MetadataChange {
  /** In a snapshot's summary: it holds a rewritten copy of its flush. */
  private static final String REWRITTEN = "thaw.filled-added-fields";

  private final CommitContext context;
  private final TableHandle table;
  private final CommitTarget destination;
  private final WrittenFiles written;
  private final Map<String, String> summary;
  private final SnapshotProducer producer;
  private final Remerge remerge;
  private final ReplacedRows replaced;
  private final @Nullable MergeTurn turn;

  // The files that only the current attempt needs.
  private final List<String> attemptFiles = new ArrayList<>();
  // The data and equality delete files that its snapshot adds.
  private List<ContentFile> attemptAdded = List.of();
  private final Set<String> maybeCommitted = new HashSet<>();

  public WriteCommit(
      CommitContext context,
      CommitTarget destination,
      WrittenFiles written,
      Map<String, String> summary) {
    this.context = context;
    this.table = context.table;
    this.destination = destination;
    this.written = written;
    this.summary = summary;
    this.producer = new SnapshotProducer(table, destination);
    this.remerge = new Remerge(context, destination, written);
    this.replaced = new ReplacedRows(context);
    boolean merges = written.parts().stream().anyMatch(part -> part.merge() != null);
    this.turn = merges ? new MergeTurn(table, destination.branch()) : null;
  }

  @Override
  public boolean waitsAt(TableMetadata base) {
    return turn != null && producer.findIn(base) == null && turn.waitsAt(base);
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    return producer.findIn(base) != null ? base : producer.uploads().together(() -> attempt(base));
  }

  private TableMetadata attempt(TableMetadata base) {
    table.checkSameTable(written.tableUuid(), base);
    SchemaCompatibility.check(written.schema(), base.schema());
    StoredSnapshot parent = destination.parentIn(base);
    long start = table.nowMillis();
    WrittenFiles flush = remerge.onto(base, parent);
    if (turn != null) {
      turn.attemptMergedIn(table.nowMillis() - start);
    }
    FileChanges positions = positionDeletes(flush, base, parent);
    Map<String, String> entries =
        new LinkedHashMap<>(remerge.remember(base, parent, attemptFiles::add));

    AddedColumns added = new AddedColumns(written.schema(), base.schema());
    if (!added.haveWriteDefaults() && !added.mayBeSetIn(base, parent)) {
      entries.putAll(added.unsetMark(parent));
    } else {
      WrittenFiles rewritten = rewriteIfNeeded(flush, positions, base, added);
      if (rewritten != null) {
        flush = rewritten;
        entries.put(REWRITTEN, "true");
      }
    }
    PlacedFiles placed = place(flush, positions != null, base);
    attemptAdded = placed.files();
    TableMetadata next = addSnapshot(producer, base, placed, positions, entries);
    return turn == null ? next : turn.released(next);
  }

  /**
   * Null if the flush is committed with equality deletes. Otherwise the snapshot is to hold none,
   * so any that the parent has are converted too.
   */
  private @Nullable FileChanges positionDeletes(
      WrittenFiles flush, TableMetadata base, @Nullable StoredSnapshot parent) {
    if (!base.schema().hasKey()
        || !(base.properties().deletesByPosition()
            || flush.parts().stream().anyMatch(WriterPart::byPosition))) {
      return null;
    }
    LiveFiles head = context.filesOf(base, parent);
    Map<String, RoaringBitmap> rows = replaced.of(flush, base, parent, head);
    List<ManifestEntry> equalities = head.equalityDeletes();
    if (!equalities.isEmpty()) {
      EqualityJoin.matches(head.files(), equalities, head.data(), context.workspace)
          .forEach((file, matches) -> rows.merge(file, matches, (a, b) -> RoaringBitmap.or(a, b)));
    }
    WritePlan plan = WritePlan.of(table, base, context.overrides);
    NewFiles created = new NewFiles(producer.uploads(), plan);
    try {
      FileChanges changes =
          new AddedPositions(head, context.positionsFor(head), base.formatVersion(), plan, created)
              .write(rows);
      List<ContentFile> removed = new ArrayList<>(changes.removed());
      equalities.forEach(entry -> removed.add(entry.file()));
      return new FileChanges(changes.added(), removed, Map.of());
    } finally {
      attemptFiles.addAll(created.handOver());
    }
  }

  private @Nullable WrittenFiles rewriteIfNeeded(
      WrittenFiles flush, @Nullable FileChanges positions, TableMetadata base, AddedColumns added) {
    // The trial reads this attempt's position deletes.
    producer.uploads().settled();
    SnapshotProducer trial = new SnapshotProducer(table, destination);
    try {
      PlacedFiles placed = place(flush, positions != null, base);
      trial.skipFileCheck();
      TableMetadata tried = addSnapshot(trial, base, placed, positions, Map.of());
      FlushRewriter rewriter =
          new FlushRewriter(
              table, tried, destination.parentIn(base), requireNonNull(trial.findIn(tried)), added);
      boolean hasRows = placed.files().stream().anyMatch(ContentFile::isData);
      if (!hasRows || !(added.haveWriteDefaults() || rewriter.erasesValues())) {
        return null;
      }
      WrittenFiles rewritten = rewriter.rewrite(placed.files(), context.overrides);
      Stream<ContentFile> files = rewritten.files().stream();
      Map<Boolean, List<String>> byUse =
          files.collect(
              Collectors.partitioningBy(
                  file -> file.isData() || positions == null,
                  Collectors.mapping(ContentFile::location, Collectors.toList())));
      attemptFiles.addAll(requireNonNull(byUse.get(true)));
      UnusedFiles.delete(table.storage(), requireNonNull(byUse.get(false)));
      return rewritten;
    } finally {
      trial.discardAttempt();
    }
  }

  /** Equality deletes are left out if positions replace them, or if the table has no data. */
  private PlacedFiles place(WrittenFiles files, boolean byPosition, TableMetadata base) {
    Set<Integer> liveSpecs =
        table.manifests().manifestsOf(destination.parentIn(base)).stream()
            .filter(manifest -> !manifest.holdsDeletes())
            .filter(manifest -> manifest.counts() == null || manifest.counts().liveRows() > 0)
            .map(Manifest::specId)
            .collect(Collectors.toSet());
    return PlacedFiles.of(files, base.layout(), byPosition ? Set.of() : liveSpecs);
  }

  private TableMetadata addSnapshot(
      SnapshotProducer by,
      TableMetadata base,
      PlacedFiles placed,
      @Nullable FileChanges positions,
      Map<String, String> entries) {
    Map<String, String> described = new LinkedHashMap<>(summary);
    described.putAll(entries);
    if (base.schema().hasKey()) {
      described.put(Differ.UPSERT_KEY, base.schema().keyIds().toString());
    }
    List<ContentFile> added = new ArrayList<>(placed.files());
    added.addAll(positions == null ? List.of() : positions.added());
    return by.apply(
        base.withLayout(placed.layout()),
        new FileChanges(added, positions == null ? List.of() : positions.removed(), described));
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
    UnusedFiles.delete(table.storage(), attemptFiles);
    attemptFiles.clear();
    attemptAdded = List.of();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    attemptFiles.clear();
    attemptAdded.forEach(file -> maybeCommitted.add(file.location()));
    attemptAdded = List.of();
  }

  /** The flush's own files stay, since a checkpoint may name them. */
  @Override
  public void abandon() {
    deleteUnused(remerge.created().stream());
  }

  /** Runs the commit loop for a change that wraps this one, or is this one, and completes it. */
  public @Nullable StoredSnapshot commit(MetadataChange change) {
    if (turn != null) {
      // Merging reads the table, which fails while it lacks deletes.
      DroppedDeletes.restore(table, destination.branch());
    }
    return complete(CommitLoop.commit(table, change));
  }

  /**
   * Call it once the flush is in the table. Deletes the files that the commit did not need, and
   * returns the snapshot if this object made it.
   */
  public @Nullable StoredSnapshot complete(TableMetadata committed) {
    keepAttempt();
    StoredSnapshot snapshot = producer.findIn(committed);
    Stream<ContentFile> own =
        snapshot != null
            ? written.allFiles().stream()
            : written.parts().stream().flatMap(WriterPart::sideFiles);
    deleteUnused(Stream.concat(own, remerge.created().stream()));
    return snapshot;
  }

  private void deleteUnused(Stream<ContentFile> files) {
    UnusedFiles.delete(
        table.storage(),
        files.map(ContentFile::location).filter(file -> !maybeCommitted.contains(file)).toList());
  }
}
