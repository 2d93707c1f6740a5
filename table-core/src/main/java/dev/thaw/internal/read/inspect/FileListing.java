package dev.thaw.internal.read.inspect;

import static java.util.Objects.requireNonNull;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.snapshot.manifest.ContentFile;
import dev.thaw.internal.snapshot.manifest.FileMetrics;
import dev.thaw.schema.Field;
import dev.thaw.schema.FixedType;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A snapshot's data and delete files. Each manifest is a part. */
final class FileListing {
  private static final Type COUNTS = ListingColumns.mapOf(Types.INT, Types.LONG);
  private static final Type BOUNDS = ListingColumns.mapOf(Types.INT, Types.BINARY);

  private FileListing() {}

  static Listing of(InspectedVersion version) {
    PartitionColumns partitions = new PartitionColumns(version.metadata().layout());
    ListingColumns<ContentFile> columns =
        new ListingColumns<ContentFile>()
            .optional(
                "content", Types.INT, file -> ContentFile.Content.BY_ID.indexOf(file.content()))
            .required("file_path", Types.STRING, ContentFile::location)
            .required("file_format", Types.STRING, ContentFile::format)
            .optional("spec_id", Types.INT, file -> file.partition().specId());
    if (!partitions.isEmpty()) {
      columns.required("partition", partitions.type(), file -> partitions.row(file.partition()));
    }
    ListingColumns<FileMetrics> readable = readableMetrics(version.metadata().schema());
    columns
        .required("record_count", Types.LONG, ContentFile::recordCount)
        .required("file_size_in_bytes", Types.LONG, ContentFile::sizeInBytes)
        .optional("column_sizes", COUNTS, file -> sorted(file.metrics().columnSizes()))
        .optional("value_counts", COUNTS, file -> sorted(file.metrics().valueCounts()))
        .optional("null_value_counts", COUNTS, file -> sorted(file.metrics().nullCounts()))
        .optional("nan_value_counts", COUNTS, file -> sorted(file.metrics().nanCounts()))
        .optional("lower_bounds", BOUNDS, file -> buffers(file.metrics().lowerBounds()))
        .optional("upper_bounds", BOUNDS, file -> buffers(file.metrics().upperBounds()))
        .optional(
            "key_metadata",
            Types.BINARY,
            file -> PartitionColumns.toJava(Types.BINARY, file.details().keyMetadata()))
        .optional(
            "split_offsets",
            ListingColumns.listOf(Types.LONG),
            file -> orNull(file.details().splitOffsets()))
        .optional(
            "equality_ids", ListingColumns.listOf(Types.INT), file -> orNull(file.equalityIds()))
        .optional("sort_order_id", Types.INT, file -> file.details().sortOrderId())
        .optional("first_row_id", Types.LONG, file -> file.details().firstRowId())
        .optional("referenced_data_file", Types.STRING, target(ContentFile.Target::dataFile))
        .optional("content_offset", Types.LONG, target(ContentFile.Target::offset))
        .optional("content_size_in_bytes", Types.LONG, target(ContentFile.Target::size))
        .optional("readable_metrics", readable.type(), file -> readable.row(file.metrics()));
    return new Listing(
        columns.type(),
        () -> version.liveManifests().size(),
        part ->
            version
                .entriesOf(version.liveManifests().get(part))
                .map(entry -> columns.row(entry.file())));
  }

  private static Function<ContentFile, @Nullable Object> target(
      Function<ContentFile.Target, @Nullable Object> part) {
    return file -> file.target() == null ? null : part.apply(file.target());
  }

  private static ListingColumns<FileMetrics> readableMetrics(Schema schema) {
    Map<String, Field> leaves = new TreeMap<>();
    schema.columns().forEach(column -> addLeaves("", column, leaves));
    ListingColumns<FileMetrics> all = new ListingColumns<>();
    leaves.forEach(
        (name, field) -> {
          int id = field.id();
          ListingColumns<FileMetrics> one =
              new ListingColumns<FileMetrics>()
                  .optional("column_size", Types.LONG, metrics -> metrics.columnSizes().get(id))
                  .optional("value_count", Types.LONG, metrics -> metrics.valueCounts().get(id))
                  .optional("null_value_count", Types.LONG, metrics -> metrics.nullCounts().get(id))
                  .optional("nan_value_count", Types.LONG, metrics -> metrics.nanCounts().get(id))
                  .optional(
                      "lower_bound",
                      field.type(),
                      metrics -> bound(field.type(), metrics.lowerBounds().get(id)))
                  .optional(
                      "upper_bound",
                      field.type(),
                      metrics -> bound(field.type(), metrics.upperBounds().get(id)));
          all.optional(name, one.type(), one::row);
        });
    return all;
  }

  private static void addLeaves(String prefix, Field field, Map<String, Field> leaves) {
    Type.Kind kind = field.type().kind();
    if (field.type().isNested()) {
      field.type().fields().forEach(child -> addLeaves(prefix + field.name() + ".", child, leaves));
    } else if (kind != Type.Kind.OPAQUE && kind != Type.Kind.UNKNOWN) {
      leaves.putIfAbsent(prefix + field.name(), field);
    }
  }

  private static @Nullable Object bound(Type type, @Nullable Bytes binary) {
    // Some writers truncate the bounds of fixed-length values too.
    boolean fits =
        binary != null && !(type instanceof FixedType fixed && fixed.length() != binary.length());
    return fits
        ? PartitionColumns.toJava(type, Scalars.fromBinary(type, requireNonNull(binary)))
        : null;
  }

  private static @Nullable Object buffers(Map<Integer, Bytes> bounds) {
    Map<Integer, ByteBuffer> buffers = new HashMap<>();
    bounds.forEach(
        (id, bytes) -> buffers.put(id, ByteBuffer.wrap(bytes.array()).asReadOnlyBuffer()));
    return sorted(buffers);
  }

  private static @Nullable Object sorted(Map<Integer, ?> byId) {
    return byId.isEmpty() ? null : new TreeMap<>(byId);
  }

  private static @Nullable Object orNull(List<?> values) {
    return values.isEmpty() ? null : values;
  }
}
