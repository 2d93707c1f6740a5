package dev.thaw.internal.write;

import dev.thaw.filter.Filter;
import dev.thaw.internal.commit.Destination;
import dev.thaw.internal.commit.MetadataChange;
import dev.thaw.internal.commit.SnapshotProducer;
import dev.thaw.internal.condition.Condition;
import dev.thaw.internal.deletes.FileRows;
import dev.thaw.internal.diff.Differ;
import dev.thaw.internal.file.Projections;
import dev.thaw.internal.file.TableFiles;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.metadata.StoredSnapshot;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.sort.Workspace;
import dev.thaw.internal.store.TableHandle;
import dev.thaw.internal.vector.Batch;
import dev.thaw.internal.vector.Cursor;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.ArrayList;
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
    List<PositionDeleteWriter.Deletion> matches = new ArrayList<>();
    new Differ(table, base, Workspace.standard())
        .forEachLiveFile(
            base.history().current(),
            condition,
            (live, earlierDeletes) -> {
              RoaringBitmap passing = passing(files, live, condition);
              if (!passing.isEmpty()) {
                matches.add(
                    new PositionDeleteWriter.Deletion(
                        new FileRows(live.entry(), passing), earlierDeletes));
              }
            });
    if (matches.isEmpty()) {
      return base;
    }
    NewFiles created = new NewFiles(table.storage(), plan.dataFolder());
    newFiles = created;
    return producer.apply(
        base,
        PositionDeleteWriter.write(
            matches, base.formatVersion(), plan.properties(), files, created));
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
