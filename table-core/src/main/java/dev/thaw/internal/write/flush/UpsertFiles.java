package dev.thaw.internal.write.flush;

import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Leaf;
import dev.thaw.internal.data.vector.StructVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.write.files.MetricsPolicy;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.internal.write.files.PartitionedWriter;
import dev.thaw.internal.write.files.RollingWriter;
import dev.thaw.internal.write.files.WritePlan;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.Stream;

/** Writes the final row or the deletion of each key of a flush, in key order. */
final class UpsertFiles implements AutoCloseable {
  private final NewFiles files;
  private final StructType columns;
  private final StructType keyColumns;
  private final boolean byPosition;
  private final PartitionedWriter rows;
  private final PartitionedWriter keys;

  /**
   * @param byPosition false to write every key as an equality delete. Otherwise only the deleted
   *     keys are written, to files that are never committed.
   */
  UpsertFiles(
      NewFiles files, WritePlan plan, SliceRange slices, boolean byPosition, Workspace workspace) {
    Schema schema = plan.schema();
    this.files = files;
    this.columns = schema.struct();
    this.keyColumns = Projections.only(columns, schema.keyIds());
    this.byPosition = byPosition;
    RollingWriter.Template keyFiles =
        new RollingWriter.Template(
            ContentFile.Content.EQUALITY_DELETES,
            keyColumns,
            schema.keyIds(),
            (byPosition ? "-keys" : "-deletes") + slices.nameSuffix(),
            plan.properties(),
            new MetricsPolicy(schema, plan.properties()));
    PartitionSpec keySpec =
        !byPosition && plan.partitionFollowsFromKey()
            ? plan.spec()
            : new PartitionSpec(PartitionedWriter.GLOBAL.specId(), List.of());
    this.keys = new PartitionedWriter(files, keyFiles, schema, keySpec, workspace);
    RollingWriter.Template dataFiles =
        RollingWriter.Template.ofData(plan, slices.nameSuffix(), false);
    this.rows = new PartitionedWriter(files, dataFiles, schema, plan.spec(), workspace);
  }

  void write(Batch batch, IntPredicate deleted) {
    keys.write(byPosition ? keysOf(batch).filter(deleted) : keysOf(batch));
    rows.write(batch.filter(deleted.negate()));
  }

  StructType keyColumns() {
    return keyColumns;
  }

  /** The {@link #keyColumns} of some rows, without a copy. */
  Batch keysOf(Batch batch) {
    return new Batch(
        keyColumns.fields().stream().map(field -> keyVector(field, batch)).toArray(Vector[]::new),
        batch.size());
  }

  private Vector keyVector(Field field, Batch batch) {
    if (field.type() instanceof StructType struct) {
      return StructVector.over(
          struct.fields().stream().map(child -> keyVector(child, batch)).toArray(Vector[]::new),
          batch.size());
    }
    return Leaf.of(columns, field.id()).in(batch);
  }

  /** The data files, and then the files of keys. */
  List<ContentFile> finish() {
    return files.together(
        () -> Stream.concat(rows.finish().stream(), keys.finish().stream()).toList());
  }

  @Override
  public void close() {
    try (keys) {
      rows.close();
    }
  }
}
