package dev.thaw.internal.write.files;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.io.Storage;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.row.ChangeKind;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Writes changes to data and equality delete files, one flush at a time.
 *
 * <p>If the table has a key, a flush holds each key once in a delete file and, unless the key was
 * deleted, once in a data file. An equality delete does not apply to data of the same commit, so
 * the flush replaces or removes the rows that the table had for those keys.
 */
public final class ChangeWriter implements AutoCloseable {
  private final WritePlan plan;
  private final Workspace workspace;
  private final NewFiles files;
  private final MetricsPolicy metrics;
  private final Batch pending;
  private final BitSet pendingDeletes = new BitSet();
  private final @Nullable UpsertBuffer upserts;
  private @Nullable PartitionedWriter appends;
  private boolean broken;

  public ChangeWriter(Storage storage, WritePlan plan, Workspace workspace) {
    this.plan = plan;
    this.workspace = workspace;
    this.files = new NewFiles(storage, plan);
    this.metrics = new MetricsPolicy(plan.schema(), plan.properties());
    this.pending = Batch.empty(plan.schema().struct());
    this.upserts = plan.schema().hasKey() ? new UpsertBuffer(plan, workspace) : null;
  }

  /** Appends one row, in the table's columns, to a batch. */
  public interface RowSource<T> {
    void append(T row, Batch batch);
  }

  /**
   * Writes one change. Only the key of a {@code -U} or {@code -D} is used. After a failure the
   * writer is unusable.
   */
  public <T> void write(ChangeKind kind, T row, RowSource<T> source) {
    begin();
    try {
      if (upserts == null && kind != ChangeKind.INSERT) {
        throw updatesWithoutKey("a " + kind.symbol() + " row");
      }
      pendingDeletes.set(pending.size(), !kind.adds());
      source.append(row, pending);
      if (pending.isFull()) {
        writePending();
      }
    } catch (ThawException e) {
      throw e.inTable(plan.tableName());
    }
    broken = false;
  }

  public static InvalidInputException updatesWithoutKey(String given) {
    return new InvalidInputException(
        "It has no primary key and so takes inserts only, but was given "
            + given
            + ". Create the table with a PRIMARY KEY to write updates and deletes.");
  }

  /** Finishes the files written since the last flush. The caller then owns them. */
  public WrittenFiles flush() {
    begin();
    try {
      writePending();
      List<ContentFile> written = upserts == null ? flushAppends() : flushUpserts(upserts);
      files.handOver();
      broken = false;
      return new WrittenFiles(plan.tableUuid(), plan.schema(), plan.spec(), written);
    } catch (ThawException e) {
      throw e.inTable(plan.tableName());
    }
  }

  private void begin() {
    if (broken) {
      throw new InvalidInputException(
              "This writer has failed or was closed, and what it had not committed is dropped."
                  + " Start a new one.")
          .inTable(plan.tableName());
    }
    broken = true;
  }

  private void writePending() {
    RequiredColumns.check(plan.schema().struct(), pending, row -> !pendingDeletes.get(row));
    if (upserts != null) {
      upserts.add(pending, pendingDeletes);
    } else if (pending.size() > 0) {
      if (appends == null) {
        appends = dataWriter("");
      }
      appends.write(pending);
    }
    pending.clear();
  }

  private List<ContentFile> flushAppends() {
    try (PartitionedWriter writer = appends) {
      appends = null;
      return writer == null ? List.of() : writer.finish();
    }
  }

  private List<ContentFile> flushUpserts(UpsertBuffer buffer) {
    String suffix = buffer.slices().nameSuffix();
    PartitionSpec deleteSpec =
        plan.partitionFollowsFromKey()
            ? plan.spec()
            : new PartitionSpec(PartitionedWriter.GLOBAL.specId(), List.of());
    RollingWriter.Template deleteFiles =
        new RollingWriter.Template(
            ContentFile.Content.EQUALITY_DELETES,
            buffer.keyColumns(),
            plan.schema().keyIds(),
            "-deletes" + suffix,
            plan.properties(),
            metrics);
    try (buffer;
        PartitionedWriter keys =
            new PartitionedWriter(files, deleteFiles, plan.schema(), deleteSpec, workspace);
        PartitionedWriter rows = dataWriter(suffix)) {
      buffer.drain(keys::write, rows::write);
      return Stream.concat(rows.finish().stream(), keys.finish().stream()).toList();
    }
  }

  private PartitionedWriter dataWriter(String nameSuffix) {
    RollingWriter.Template dataFiles = RollingWriter.Template.ofData(plan, nameSuffix, false);
    return new PartitionedWriter(files, dataFiles, plan.schema(), plan.spec(), workspace);
  }

  /** Discards what has not been flushed, and deletes its files. */
  @Override
  public void close() {
    broken = true;
    try (UpsertBuffer buffer = upserts;
        PartitionedWriter writer = appends) {
      appends = null;
    } finally {
      files.deleteAll();
    }
  }
}
