package dev.thaw.internal.read.inspect;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.snapshot.manifest.Manifest;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.partition.PartitionField;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A snapshot's manifests. */
final class ManifestListing {
  private static final DateTimeFormatter HOUR =
      DateTimeFormatter.ofPattern("uuuu-MM-dd-HH", Locale.ROOT);
  private static final StructType SUMMARY =
      Types.struct(
          Field.required("contains_null", Types.BOOLEAN),
          Field.optional("contains_nan", Types.BOOLEAN),
          Field.optional("lower_bound", Types.STRING),
          Field.optional("upper_bound", Types.STRING));

  private ManifestListing() {}

  static Listing of(InspectedVersion version) {
    ListingColumns<Manifest> columns =
        new ListingColumns<Manifest>()
            .required("content", Types.INT, manifest -> manifest.holdsDeletes() ? 1 : 0)
            .required("path", Types.STRING, Manifest::location)
            .required("length", Types.LONG, Manifest::length)
            .required("partition_spec_id", Types.INT, Manifest::specId)
            .required("added_snapshot_id", Types.LONG, Manifest::addedSnapshotId);
    for (boolean deletes : new boolean[] {false, true}) {
      // Iceberg declares these as required, but a manifest list of format version 1 may lack them.
      String suffix = deletes ? "_delete_files_count" : "_data_files_count";
      columns
          .optional("added" + suffix, Types.INT, count(deletes, Manifest.Counts::addedFiles))
          .optional("existing" + suffix, Types.INT, count(deletes, Manifest.Counts::existingFiles))
          .optional("deleted" + suffix, Types.INT, count(deletes, Manifest.Counts::deletedFiles));
    }
    StoredSnapshot snapshot = version.snapshot();
    return columns
        .required(
            "partition_summaries",
            ListingColumns.listOf(SUMMARY),
            manifest -> summaries(version.metadata().layout(), manifest))
        .over(
            () ->
                snapshot == null
                    ? Stream.of()
                    : version.cache().readAllManifests(snapshot).stream());
  }

  private static Function<Manifest, @Nullable Object> count(
      boolean deletes, ToIntFunction<Manifest.Counts> status) {
    return manifest -> {
      if (manifest.holdsDeletes() != deletes) {
        return 0;
      }
      return manifest.counts() == null ? null : status.applyAsInt(manifest.counts());
    };
  }

  private static List<Row> summaries(Layout layout, Manifest manifest) {
    List<PartitionField> fields = layout.spec(manifest.specId()).fields();
    List<Row> rows = new ArrayList<>();
    for (int i = 0; i < Math.min(fields.size(), manifest.partitions().size()); i++) {
      Manifest.FieldSummary summary = manifest.partitions().get(i);
      rows.add(
          Row.of(
              summary.containsNull(),
              summary.containsNaN(),
              text(layout, fields.get(i), summary.lower()),
              text(layout, fields.get(i), summary.upper())));
    }
    return rows;
  }

  /** Formats a partition value as Iceberg does in a path. */
  private static String text(Layout layout, PartitionField field, @Nullable Bytes bound) {
    Type type = layout.typeOf(field);
    Object scalar = bound == null ? null : Scalars.fromBinary(type, bound);
    if (scalar == null) {
      return "null";
    }
    LocalDateTime epoch = LocalDate.EPOCH.atStartOfDay();
    return switch (field.transform().kind()) {
      case YEAR -> String.format(Locale.ROOT, "%04d", 1970 + (Long) scalar);
      case MONTH -> YearMonth.from(epoch).plusMonths((Long) scalar).toString();
      case HOUR -> HOUR.format(epoch.plusHours((Long) scalar));
      default -> text(JavaScalars.toJava(type, scalar));
    };
  }

  private static String text(Object value) {
    if (value instanceof ByteBuffer bytes) {
      return Base64.getEncoder().encodeToString(Bytes.copyOf(bytes).array());
    } else if (value instanceof Instant time) {
      return text(LocalDateTime.ofInstant(time, ZoneOffset.UTC)) + "+00:00";
    }
    return value instanceof LocalDateTime time
        ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time)
        : value.toString();
  }
}
