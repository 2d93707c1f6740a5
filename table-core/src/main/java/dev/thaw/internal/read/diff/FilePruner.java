package dev.thaw.internal.read.diff;

import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.condition.PartitionPruner;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Decides from metadata which manifests and files one reader of a query needs.
 *
 * @param slices those that this reader takes, or null if it does not choose rows by hash
 * @param wantedBounds a further test of the bounds of data files and pages
 */
record FilePruner(
    Layout layout,
    Condition condition,
    ReaderPartition readerPartition,
    @Nullable SliceRange slices,
    RowFileReader.@Nullable RangeTest wantedBounds) {

  /** Rows are hashed with the types of {@code columns}, which may be older than the table's. */
  static FilePruner of(
      Layout layout, Condition condition, ReaderPartition partition, StructType columns) {
    SliceRange slices = null;
    if (partition instanceof ReaderPartition.ByHash hash && hash.count() > 1) {
      KeyCodec codec =
          new KeyCodec(Projections.plus(columns, hash.fieldIds(), layout), hash.fieldIds());
      slices = hash.slices(codec.signature());
    }
    return new FilePruner(layout, condition, partition, slices, null);
  }

  FilePruner within(RowFileReader.RangeTest test) {
    return new FilePruner(layout, condition, readerPartition, slices, test);
  }

  boolean includes(Manifest manifest) {
    PartitionSpec spec = layout.spec(manifest.specId());
    return manifest.partitions().size() != spec.fields().size()
        || PartitionPruner.mightMatch(
            condition,
            spec,
            i -> manifest.partitions().get(i).range(layout.typeOf(spec.fields().get(i))));
  }

  boolean includes(ContentFile file) {
    Partition partition = file.partition();
    if (!PartitionPruner.mightMatch(
        condition,
        layout.spec(partition.specId()),
        i -> ValueRange.only(partition.values().get(i)))) {
      return false;
    }
    SliceRange fileSlices =
        slices == null ? null : SliceRange.ofFile(file.location(), slices.signature());
    if (slices != null && fileSlices != null && !fileSlices.overlaps(slices)) {
      return false;
    }
    return switch (file.content()) {
      case DATA -> mightMatch(TableFiles.boundsOf(file, layout));
      // A delete ignores its other columns, so their statistics cannot be used.
      case EQUALITY_DELETES ->
          condition.mightMatch(
              field ->
                  file.equalityIds().contains(field.id())
                      ? file.metrics().range(field)
                      : ValueRange.ANY);
      case POSITION_DELETES -> true;
    };
  }

  /** Removes the positions that the file's own statistics and bloom filters rule out. */
  void prune(ContentFile file, RowFileReader reader, RoaringBitmap rows) {
    if (wantedBounds != null || !condition.fieldIds().isEmpty()) {
      // Most writers count NaNs only in the manifest.
      Function<Field, ValueRange> whole = TableFiles.boundsOf(file, layout);
      reader.prune(
          rows,
          part ->
              mightMatch(
                  field ->
                      field.type().isFloatingPoint()
                          ? part.apply(field).within(whole.apply(field))
                          : part.apply(field)));
      reader.pruneByBloomFilters(rows, condition);
    }
  }

  private boolean mightMatch(Function<Field, ValueRange> bounds) {
    return condition.mightMatch(bounds)
        && (wantedBounds == null || wantedBounds.mightMatch(bounds));
  }

  /** The positions of a data file that this reader starts from. */
  RoaringBitmap rowsOf(ContentFile file) {
    return readerPartition instanceof ReaderPartition.ByPosition positions
        ? positions.rowsOf(file)
        : TableFiles.allRows(file);
  }

  /** Whether some of the file's rows may belong to another reader by their hash. */
  boolean needsHashing(ContentFile file) {
    return slices != null && !slices.coversFile(file.location());
  }
}
