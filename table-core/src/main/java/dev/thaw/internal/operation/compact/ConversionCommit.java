package dev.thaw.internal.operation.compact;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.CommitConflictException;
import dev.thaw.internal.operation.ingest.SinkTag;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.EqualityGroup;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.PositionIndex;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.commit.CommitLoop;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PositionDeleteWriter;
import dev.thaw.internal.write.files.WritePlan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Replaces equality deletes with the positions that they match, and removes dangling delete files.
 *
 * <p>The snapshot's operation is {@code delete}, although no row is removed. Iceberg's compaction
 * looks for new position deletes only in such snapshots, and would otherwise bring deleted rows
 * back.
 */
public final class ConversionCommit implements MetadataChange {
  private final TableHandle table;
  private final ConversionPlan plan;
  private final Map<String, RoaringBitmap> matches = new HashMap<>();
  private final List<EqualityGroup> groups;
  private final SnapshotProducer producer;
  private final WritePlan output;
  private final NewFiles created;
  // The written files are reused between attempts, or a busy writer would win every race.
  private @Nullable List<Object> writtenFor;
  private FileChanges positions = new FileChanges(List.of(), List.of(), Map.of());
  private FileChanges changes = positions;

  private ConversionCommit(
      TableHandle table,
      ConversionPlan plan,
      List<ConversionTask.Matches> results,
      WritePlan output) {
    this.table = table;
    this.plan = plan;
    this.groups = EqualityGroup.of(plan.deletes(), plan.head().metadata().layout());
    this.producer = new SnapshotProducer(table, CommitTarget.branch(plan.head().branch()));
    producer.reuseManifests();
    this.output = output;
    this.created = new NewFiles(table.storage(), output);
    results.forEach(result -> matches.putAll(result.byDataFile()));
  }

  /** Commits the results of all of a plan's tasks. */
  public static CompactionResult commit(
      TableHandle table, ConversionPlan plan, List<ConversionTask.Matches> results) {
    return commit(table, plan, results, WritePlan.of(table, plan.head().metadata(), Map.of()));
  }

  /** The same, with a job's own settings for the new files. */
  public static CompactionResult commit(
      TableHandle table,
      ConversionPlan plan,
      List<ConversionTask.Matches> results,
      WritePlan output) {
    ConversionCommit commit = new ConversionCommit(table, plan, results, output);
    CommitLoop.commit(table, commit);
    return CompactionResult.of(commit.changes, 0);
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    if (producer.findIn(base) != null) {
      return base;
    }
    BranchFiles now = plan.head().later(table, base);
    validate(now);
    writePositions(now);
    Map<String, ContentFile> removed = new LinkedHashMap<>();
    Stream.of(
            plan.deletes().stream().map(ManifestEntry::file).toList(),
            positions.removed(),
            now.danglingDeletes(Set.of(), List.of()))
        .flatMap(List::stream)
        .forEach(file -> removed.put(file.identity(), file));
    changes =
        new FileChanges(
            "delete",
            positions.added(),
            List.copyOf(removed.values()),
            Map.of(Differ.SAME_ROWS_AS, Long.toString(now.snapshotId())),
            Map.of());
    if (removed.isEmpty()) {
      producer.abandon();
      return base;
    }
    return producer.apply(base, changes);
  }

  private void validate(BranchFiles now) {
    if (SinkTag.isOutdated(output, now.metadata())) {
      throw new CommitConflictException(
          "The sink has restarted while equality deletes were being converted.");
    }
    for (ManifestEntry data : plan.affected()) {
      if (!now.has(data)) {
        throw conflict("removed", data);
      }
    }
    for (ManifestEntry data : now.files().data()) {
      if (!(matches.containsKey(data.file().location()) && plan.head().has(data))
          && EqualityGroup.mayApplyTo(groups, data)) {
        throw conflict("added", data);
      }
    }
    Set<String> converted =
        plan.deletes().stream().map(entry -> entry.file().identity()).collect(Collectors.toSet());
    for (ManifestEntry gone : plan.head().deletesNotIn(now)) {
      if (converted.contains(gone.file().identity())) {
        throw conflict("removed", gone);
      }
    }
    for (ManifestEntry added : now.deletesNotIn(plan.head())) {
      if (converted.contains(added.file().identity())) {
        throw conflict("added", added);
      }
    }
  }

  private static CommitConflictException conflict(String action, ManifestEntry entry) {
    return new CommitConflictException(
        String.format(
            "Another commit %s %s while equality deletes were being converted. Run it again.",
            action, entry.file().location()));
  }

  /** Each new delete file includes the data file's earlier position deletes, and replaces them. */
  private void writePositions(BranchFiles now) {
    List<ManifestEntry> hit =
        plan.affected().stream().filter(data -> !matchesIn(data).isEmpty()).toList();
    List<Object> state =
        List.of(now.metadata().formatVersion(), hit.stream().map(now::positionDeleteIds).toList());
    if (state.equals(writtenFor)) {
      return;
    }
    writtenFor = null;
    created.deleteAll();
    List<FileRows> survivors = hit.stream().map(FileRows::all).toList();
    now.files().keepLive(survivors, List.of());
    List<PositionDeleteWriter.Deletion> deletions = new ArrayList<>();
    for (FileRows data : survivors) {
      if (RoaringBitmap.intersects(data.rows(), matchesIn(data.entry()))) {
        data.rows().flip(0, data.file().recordCount());
        data.rows().or(matchesIn(data.entry()));
        deletions.add(
            new PositionDeleteWriter.Deletion(data, now.files().positionDeletesOf(data.entry())));
      }
    }
    List<ContentFile> added =
        PositionDeleteWriter.write(
                deletions,
                now.metadata().formatVersion(),
                output.withFileSize(WritePlan.NO_FILE_SIZE).properties(),
                now.files().files(),
                created)
            .added();
    positions =
        new FileChanges(
            added,
            deletions.stream()
                .flatMap(deletion -> deletion.earlierDeletes().stream())
                .filter(file -> PositionIndex.onlyDataFile(file) != null)
                .toList(),
            Map.of());
    writtenFor = state;
  }

  private RoaringBitmap matchesIn(ManifestEntry data) {
    return requireNonNull(matches.get(data.file().location()));
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    created.handOver();
  }

  @Override
  public void abandon() {
    producer.abandon();
    created.deleteAll();
  }
}
