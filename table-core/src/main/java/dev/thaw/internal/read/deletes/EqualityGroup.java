package dev.thaw.internal.read.deletes;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.SliceRange;
import dev.thaw.internal.data.value.ValueRange;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.format.RowFileReader;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.ManifestEntry;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Types;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.roaringbitmap.RoaringBitmap;

/** The equality delete files on one set of columns, and the data files that they may apply to. */
public final class EqualityGroup {
  /** A file's statistics on the group's columns, decoded once. */
  record FileBounds(ManifestEntry entry, List<ValueRange> ranges, SliceRange slices) {
    boolean overlaps(List<ValueRange> others) {
      for (int i = 0; i < ranges.size(); i++) {
        if (!ranges.get(i).overlaps(others.get(i))) {
          return false;
        }
      }
      return true;
    }

    boolean overlaps(FileBounds other) {
      return slices.overlaps(other.slices) && overlaps(other.ranges);
    }
  }

  private final Layout layout;
  private final StructType columns;
  private final KeyCodec codec;
  private final List<Field> fields;
  private final String signature;
  // Newest first, so that a search can stop at the data file's sequence number.
  private final List<FileBounds> global = new ArrayList<>();
  private final Map<Partition, List<FileBounds>> byPartition = new HashMap<>();

  /** Groups the equality deletes among these entries. */
  public static List<EqualityGroup> of(Collection<ManifestEntry> deletes, Layout layout) {
    Map<List<Integer>, List<ManifestEntry>> byColumns = new LinkedHashMap<>();
    for (ManifestEntry entry : deletes) {
      if (entry.file().content() == ContentFile.Content.EQUALITY_DELETES) {
        byColumns
            .computeIfAbsent(
                entry.file().equalityIds().stream().distinct().sorted().toList(),
                ids -> new ArrayList<>())
            .add(entry);
      }
    }
    return byColumns.entrySet().stream()
        .map(group -> new EqualityGroup(group.getKey(), group.getValue(), layout))
        .toList();
  }

  private EqualityGroup(List<Integer> fieldIds, List<ManifestEntry> deletes, Layout layout) {
    this.layout = layout;
    columns = Projections.plus(Types.struct(), fieldIds, layout);
    codec = new KeyCodec(columns, fieldIds);
    fields = codec.fields();
    signature = codec.signature();
    if (fields.stream().anyMatch(field -> field.type().isNested())) {
      throw new UnsupportedFeatureException(
          ("Equality deletes on a nested column are not supported, and %s matches on %s. Compact"
                  + " the table with another engine.")
              .formatted(deletes.get(0).file().location(), fields));
    }
    deletes.sort(Comparator.comparingLong(ManifestEntry::dataSequence).reversed());
    for (ManifestEntry entry : deletes) {
      (isGlobal(entry)
              ? global
              : byPartition.computeIfAbsent(entry.file().partition(), key -> new ArrayList<>()))
          .add(boundsOf(entry));
    }
  }

  public StructType columns() {
    return columns;
  }

  KeyCodec codec() {
    return codec;
  }

  public List<Field> fields() {
    return fields;
  }

  public String signature() {
    return signature;
  }

  public boolean isGlobal(ManifestEntry deletes) {
    return layout.spec(deletes.file().partition().specId()).isUnpartitioned();
  }

  public List<ManifestEntry> entries() {
    return Stream.concat(global.stream(), byPartition.values().stream().flatMap(List::stream))
        .map(FileBounds::entry)
        .toList();
  }

  /** The keys in one of the group's files, in its {@link #columns}. */
  public Cursor<Batch> keysOf(ManifestEntry deletes, TableFiles files) {
    return files.scan(
        deletes.file(), reader -> reader.read(columns, allDeletes(deletes.file(), reader)));
  }

  /** Every position of one of the group's files. */
  RoaringBitmap allDeletes(ContentFile file, RowFileReader reader) {
    if (!fields.stream().allMatch(field -> reader.stores(field.id()))) {
      throw new CorruptFileException(
          file.location(), "it lacks one of its equality columns " + fields);
    }
    return TableFiles.allEqualityDeletes(file, reader);
  }

  /** False only if none of the group's deletes can match a row of the file. */
  public boolean mayApplyTo(ManifestEntry data) {
    return !applicable(data, 1).isEmpty();
  }

  public static boolean mayApplyTo(List<EqualityGroup> groups, ManifestEntry data) {
    return groups.stream().anyMatch(group -> group.mayApplyTo(data));
  }

  /** The deletes that may match a row of the file. */
  public List<ManifestEntry> deletesOf(ManifestEntry data) {
    return applicable(data, Integer.MAX_VALUE).stream().map(FileBounds::entry).toList();
  }

  /** Up to {@code limit} of the deletes that may match a row of the file. */
  List<FileBounds> applicable(ManifestEntry data, int limit) {
    List<FileBounds> found = new ArrayList<>();
    FileBounds dataBounds = null;
    for (List<FileBounds> scope :
        List.of(global, byPartition.getOrDefault(data.file().partition(), List.of()))) {
      for (FileBounds delete : scope) {
        if (found.size() == limit || delete.entry().dataSequence() <= data.dataSequence()) {
          break;
        }
        dataBounds = dataBounds == null ? boundsOf(data) : dataBounds;
        if (delete.overlaps(dataBounds)) {
          found.add(delete);
        }
      }
    }
    return found;
  }

  private FileBounds boundsOf(ManifestEntry entry) {
    ContentFile file = entry.file();
    Function<Field, ValueRange> bounds =
        file.isData() ? TableFiles.boundsOf(file, layout) : file.metrics()::range;
    return new FileBounds(entry, fields.stream().map(bounds).toList(), slicesOf(entry));
  }

  SliceRange slicesOf(ManifestEntry entry) {
    return SliceRange.ofFileOrAll(entry.file().location(), signature);
  }

  /** The slices of each delete file that applies to any of the partitions. */
  Stream<SliceRange> slicesOfDeletesIn(Stream<Partition> partitions) {
    return Stream.concat(
            global.stream(),
            partitions
                .distinct()
                .flatMap(partition -> byPartition.getOrDefault(partition, List.of()).stream()))
        .map(FileBounds::slices);
  }
}
