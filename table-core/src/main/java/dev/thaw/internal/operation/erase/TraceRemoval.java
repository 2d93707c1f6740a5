package dev.thaw.internal.operation.erase;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.format.RowFileWriter;
import dev.thaw.internal.read.deletes.BranchFiles;
import dev.thaw.internal.read.deletes.FileRows;
import dev.thaw.internal.read.deletes.LiveFiles;
import dev.thaw.internal.read.deletes.PositionIndex;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.commit.FileChanges;
import dev.thaw.internal.snapshot.commit.MetadataChange;
import dev.thaw.internal.snapshot.commit.SnapshotProducer;
import dev.thaw.internal.snapshot.files.FileFormat;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.metadata.DeletedKeyFiles;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.storage.UnusedFiles;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PositionDeleteWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Removes what a branch's head shows of erased rows once its data files and equality deletes are
 * free of them. It rewrites the affected position deletes and files of deleted keys. If there are
 * none, it drops the manifest entries of removed files. No row changes.
 */
final class TraceRemoval implements MetadataChange {
  private final TableHandle table;
  private final String branch;
  private final Survey survey;
  private final SnapshotProducer producer;
  private final NewFiles created;
  private final List<String> keyFiles = new ArrayList<>();

  TraceRemoval(TableHandle table, String branch, Survey survey) {
    this.table = table;
    this.branch = branch;
    this.survey = survey;
    this.producer = new SnapshotProducer(table, CommitTarget.branch(branch));
    this.created = new NewFiles(table.storage(), BranchCleaner.planFor(table, table.metadata()));
  }

  /** Whether a branch needs cleaning. Its deleted keys may be listed only in a property. */
  static boolean isAffected(Survey survey, String branch) {
    TableMetadata metadata = survey.current().metadata();
    StoredSnapshot head = metadata.history().head(branch);
    return head != null
        && (survey.isAffected(head)
            || DeletedKeyFiles.at(metadata, branch, head, 0).files().stream()
                .anyMatch(file -> survey.hasAffectedKeys(file.location())));
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    survey.readThrough(base);
    if (producer.findIn(base) != null || !isAffected(survey, branch)) {
      return base;
    }
    BranchFiles head = requireNonNull(BranchFiles.of(table, base, branch));
    FileChanges positions = rewritePositions(head);
    DeletedKeyFiles before = DeletedKeyFiles.at(base, branch, head.snapshot(), table.nowMillis());
    DeletedKeyFiles after =
        new DeletedKeyFiles(
            before.files().stream()
                .flatMap(file -> Stream.ofNullable(cleaned(file, base)))
                .toList());
    if (positions.removed().isEmpty() && after.equals(before)) {
      return producer.applyWithoutRemovedEntries(base);
    }
    // For the operation, see ConversionCommit.
    return producer.apply(
        base,
        new FileChanges(
            positions.added().isEmpty() ? "replace" : "delete",
            positions.added(),
            positions.removed(),
            Map.of(
                Differ.SAME_ROWS_AS, Long.toString(head.snapshotId()),
                DeletedKeyFiles.SUMMARY_KEY, after.text()),
            Map.of()));
  }

  private FileChanges rewritePositions(BranchFiles head) {
    LiveFiles live = head.files();
    Set<ContentFile> removed =
        live.deletes().stream()
            .map(ManifestEntry::file)
            .filter(file -> file.content() == ContentFile.Content.POSITION_DELETES)
            .filter(survey::isAffected)
            .collect(Collectors.toCollection(HashSet::new));
    List<FileRows> survivors =
        live.data().stream()
            .filter(data -> live.positionDeletesOf(data).stream().anyMatch(removed::contains))
            .map(FileRows::all)
            .toList();
    live.keepLive(survivors, List.of());
    List<PositionDeleteWriter.Deletion> deletions = new ArrayList<>();
    for (FileRows data : survivors) {
      FileRows deleted = FileRows.allExcept(data.entry(), data.rows());
      List<ContentFile> earlier = live.positionDeletesOf(data.entry());
      if (!deleted.rows().isEmpty()) {
        deletions.add(new PositionDeleteWriter.Deletion(deleted, earlier));
        earlier.stream()
            .filter(file -> PositionIndex.onlyDataFile(file) != null)
            .forEach(removed::add);
      }
    }
    TableMetadata metadata = head.metadata();
    WritePlan plan = BranchCleaner.planFor(table, metadata).withFileSize(WritePlan.NO_FILE_SIZE);
    FileChanges written =
        PositionDeleteWriter.write(
            deletions, metadata.formatVersion(), plan.properties(), live.files(), created);
    return new FileChanges(written.added(), List.copyOf(removed), Map.of());
  }

  /** The file, or a copy without the erased keys. Null if no key is left. */
  private DeletedKeyFiles.@Nullable File cleaned(DeletedKeyFiles.File file, TableMetadata base) {
    if (!survey.hasAffectedKeys(file.location())) {
      return file;
    }
    try (StoredRows stored = StoredRows.ofUnlisted(survey.files(), file.location())) {
      RoaringBitmap kept = stored.all();
      kept.andNot(survey.rows().matchesIn(stored));
      kept.andNot(survey.rows().keysIn(stored));
      if (kept.isEmpty()) {
        return null;
      }
      List<Field> fields = new ArrayList<>();
      for (Field column : base.schema().columns()) {
        if (Projections.primitiveIds(Types.struct(column)).stream()
            .anyMatch(stored.hasColumn()::test)) {
          fields.add(column.withRequired(false));
        }
      }
      fields.add(DeletedKeyFiles.TIME);
      StructType columns = new StructType(fields);
      String location = DeletedKeyFiles.newLocation(base);
      keyFiles.add(location);
      try (RowFileWriter writer =
          FileFormat.PARQUET.create(
              table.storage(), location, columns, new TableProperties(Map.of()))) {
        stored.read(columns, kept).drain(writer::write);
        FileSummary summary = writer.finish();
        return new DeletedKeyFiles.File(
            location, summary.rowCount(), summary.sizeInBytes(), file.millis());
      }
    }
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
    created.deleteAll();
    UnusedFiles.delete(table.storage(), keyFiles);
    keyFiles.clear();
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    created.handOver();
    keyFiles.clear();
  }
}
