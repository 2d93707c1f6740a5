package dev.thaw.internal.write;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thaw.filter.Filter;
import dev.thaw.internal.commit.Destination;
import dev.thaw.internal.commit.FileChanges;
import dev.thaw.internal.commit.MetadataChange;
import dev.thaw.internal.commit.SnapshotProducer;
import dev.thaw.internal.condition.Condition;
import dev.thaw.internal.deletes.FileRows;
import dev.thaw.internal.deletes.PositionDeletes;
import dev.thaw.internal.deletes.PositionIndex;
import dev.thaw.internal.diff.Differ;
import dev.thaw.internal.file.PositionDeleteColumns;
import dev.thaw.internal.file.Projections;
import dev.thaw.internal.file.TableFiles;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.manifest.ContentFile;
import dev.thaw.internal.manifest.FileMetrics;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.puffin.DeletionVectors;
import dev.thaw.internal.sort.Workspace;
import dev.thaw.internal.store.TableHandle;
import dev.thaw.internal.vector.Batch;
import dev.thaw.internal.vector.BytesVector;
import dev.thaw.internal.vector.Cursor;
import dev.thaw.internal.vector.LongVector;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/**
 * Deletes the rows that pass a condition, by position: in delete files in format version 2, in
 * deletion vectors from version 3. Each attempt finds the rows anew, so the result is that of
 * running alone.
 */
public final class DeleteCommit implements MetadataChange {
  /** The rows to delete from a data file, and the position deletes that it has already. */
  private record Match(FileRows data, List<ContentFile> earlierDeletes) {}

  private final TableHandle table;
  private final Filter filter;
  private final SnapshotProducer producer;
  private @Nullable NewFiles newFiles;

  public DeleteCommit(TableHandle table, Filter filter) {
    this.table = table;
    this.filter = filter;
    this.producer = new SnapshotProducer(table, Destination.MAIN);
  }

  /** Null if no row passed. */
  public @Nullable StoredSnapshot snapshotIn(TableMetadata committed) {
    return producer.findIn(committed);
  }

  @Override
  public TableMetadata applyTo(TableMetadata base) {
    if (producer.findIn(base) != null) {
      return base;
    }
    WritePlan plan = WritePlan.of(table, base, Map.of());
    TableFiles files = new TableFiles(table.storage(), base);
    Condition condition = Condition.bind(filter, base.schema());
    List<Match> matches = new ArrayList<>();
    new Differ(table, base, Workspace.standard())
        .forEachLiveFile(
            base.history().current(),
            condition,
            (live, earlierDeletes) -> {
              RoaringBitmap passing = passing(files, live, condition);
              if (!passing.isEmpty()) {
                matches.add(new Match(new FileRows(live.entry(), passing), earlierDeletes));
              }
            });
    if (matches.isEmpty()) {
      return base;
    }
    NewFiles created = new NewFiles(table.storage(), plan.dataFolder());
    newFiles = created;
    return producer.apply(
        base,
        base.formatVersion() >= 3
            ? asVectors(matches, files, created)
            : asDeleteFiles(matches, plan, created));
  }

  private static RoaringBitmap passing(TableFiles files, FileRows live, Condition condition) {
    StructType columns = Projections.plus(Types.struct(), condition.fieldIds(), files.layout());
    RoaringBitmap passing = new RoaringBitmap();
    try (RowFileReader reader = files.open(live.file())) {
      reader.prune(live.rows(), condition::mightMatch);
      IntIterator positions = live.rows().getIntIterator();
      try (Cursor<Batch> batches = reader.read(columns, live.rows())) {
        for (Batch batch = batches.next(); batch != null; batch = batches.next()) {
          IntPredicate passes = condition.over(columns, batch);
          for (int row = 0; row < batch.size(); row++) {
            int position = positions.next();
            if (passes.test(row)) {
              passing.add(position);
            }
          }
        }
      }
    }
    return passing;
  }

  private static FileChanges asDeleteFiles(List<Match> matches, WritePlan plan, NewFiles created) {
    RollingWriter.Template template =
        new RollingWriter.Template(
            ContentFile.Content.POSITION_DELETES,
            PositionDeleteColumns.BOTH,
            List.of(),
            "-deletes",
            plan.properties(),
            new MetricsPolicy(PositionDeleteColumns.BOTH));
    List<ContentFile> added = new ArrayList<>();
    for (Match match : matches) {
      ContentFile data = match.data().file();
      byte[] path = data.location().getBytes(UTF_8);
      try (RollingWriter writer = new RollingWriter(created, template, data.partition(), "")) {
        Batch batch = Batch.empty(PositionDeleteColumns.BOTH);
        for (IntIterator positions = match.data().rows().getIntIterator(); positions.hasNext(); ) {
          ((BytesVector) batch.column(0)).append(path);
          ((LongVector) batch.column(1)).append(positions.next());
          batch.endRow();
          if (batch.isFull() || !positions.hasNext()) {
            writer.write(batch);
            batch.clear();
          }
        }
        writer
            .finish()
            .forEach(
                file ->
                    added.add(
                        file.withTarget(new ContentFile.Target(data.location(), null, null))));
      }
    }
    return new FileChanges(added, List.of(), Map.of());
  }

  /**
   * A data file has at most one vector, which must hold all of its earlier position deletes too.
   */
  private static FileChanges asVectors(List<Match> matches, TableFiles files, NewFiles created) {
    PositionDeletes earlier = new PositionDeletes(files);
    Map<String, RoaringBitmap> positions = new LinkedHashMap<>();
    for (Match match : matches) {
      RoaringBitmap survivors =
          RoaringBitmap.andNot(TableFiles.allRows(match.data().file()), match.data().rows());
      earlier.add(new FileRows(match.data().entry(), survivors), match.earlierDeletes());
      positions.put(match.data().file().location(), survivors);
    }
    earlier.apply();
    matches.forEach(
        match ->
            requireNonNull(positions.get(match.data().file().location()))
                .flip(0, match.data().file().recordCount()));
    String location = created.next("", "-deletes.puffin");
    DeletionVectors.Written written = DeletionVectors.write(created.storage(), location, positions);
    List<ContentFile> added = new ArrayList<>();
    for (Match match : matches) {
      ContentFile data = match.data().file();
      DeletionVectors.Blob blob = requireNonNull(written.blobs().get(data.location()));
      added.add(
          new ContentFile(
              ContentFile.Content.POSITION_DELETES,
              location,
              ContentFile.PUFFIN,
              data.partition(),
              blob.cardinality(),
              written.fileSize(),
              FileMetrics.NONE,
              List.of(),
              new ContentFile.Target(data.location(), blob.offset(), blob.size()),
              ContentFile.Details.ofNewFile(List.of())));
    }
    List<ContentFile> superseded =
        matches.stream()
            .flatMap(match -> match.earlierDeletes().stream())
            .filter(deletes -> PositionIndex.onlyDataFile(deletes) != null)
            .toList();
    return new FileChanges(added, superseded, Map.of());
  }

  @Override
  public void discardAttempt() {
    producer.discardAttempt();
    if (newFiles != null) {
      newFiles.deleteAll();
    }
  }

  @Override
  public void keepAttempt() {
    producer.keepAttempt();
    newFiles = null;
  }
}
