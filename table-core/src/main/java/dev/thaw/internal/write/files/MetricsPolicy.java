package dev.thaw.internal.write.files;

import static dev.thaw.internal.base.option.TableProperty.COLUMN_METRICS;
import static dev.thaw.internal.base.option.TableProperty.METRICS;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.base.option.Option;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.Scalars;
import dev.thaw.internal.format.ColumnStats;
import dev.thaw.internal.format.FileSummary;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.manifest.FileMetrics;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.schema.Field;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import dev.thaw.schema.Type;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Which statistics of a file go into its manifest entry, by Iceberg's {@code
 * write.metadata.metrics} properties.
 */
public final class MetricsPolicy {
  private static final Pattern TRUNCATE = Pattern.compile("truncate\\(([1-9]\\d{0,8})\\)");
  private static final int NOTHING = -1;
  private static final int COUNTS_ONLY = 0;

  /** How long each field's bounds may be. */
  private final Map<Field, Integer> boundLengths = new HashMap<>();

  public MetricsPolicy(Schema schema, TableProperties properties) {
    for (int id : Projections.primitiveIds(schema.struct())) {
      Option<String> own = METRICS.withKey(COLUMN_METRICS.key().replace("*", schema.nameOf(id)));
      Option<String> mode = properties.has(own) ? own : METRICS;
      // Statistics of very wide tables would make their manifests too large.
      boolean inferred =
          boundLengths.size() < properties.get(TableProperty.INFERRED_METRICS_COLUMNS)
              || schema.keyIds().contains(id);
      boundLengths.put(
          schema.findField(id).orElseThrow(),
          inferred || properties.has(mode) ? boundLength(properties, mode) : NOTHING);
    }
  }

  /** Whole bounds for all of these columns. */
  public MetricsPolicy(StructType columns) {
    columns.fields().forEach(field -> boundLengths.put(field, Integer.MAX_VALUE));
  }

  static void checkProperties(TableProperties properties) {
    for (String key : properties.values().keySet()) {
      if (METRICS.matches(key) || COLUMN_METRICS.matches(key)) {
        boundLength(properties, METRICS.withKey(key));
      }
    }
  }

  private static int boundLength(TableProperties properties, Option<String> mode) {
    String name = properties.get(mode).strip().toLowerCase(Locale.ROOT);
    Matcher truncate = TRUNCATE.matcher(name);
    return truncate.matches()
        ? Integer.parseInt(truncate.group(1))
        : switch (name) {
          case "none" -> NOTHING;
          case "counts" -> COUNTS_ONLY;
          case "full" -> Integer.MAX_VALUE;
          default -> throw properties.invalid(mode, "none, counts, truncate(n) or full");
        };
  }

  FileMetrics metricsOf(FileSummary summary) {
    FileMetrics metrics =
        new FileMetrics(
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeMap<>(),
            new TreeMap<>());
    summary.columns().forEach((id, stats) -> metrics.columnSizes().put(id, stats.sizeInBytes()));
    boundLengths.forEach(
        (field, length) -> {
          ColumnStats stats = summary.columns().get(field.id());
          if (stats != null && length != NOTHING) {
            add(field.id(), field.type(), stats, length, metrics);
          }
        });
    return metrics;
  }

  private static void add(int id, Type type, ColumnStats stats, int length, FileMetrics metrics) {
    metrics.valueCounts().put(id, stats.valueCount());
    metrics.nullCounts().put(id, stats.nullCount());
    if (type.isFloatingPoint()) {
      metrics.nanCounts().put(id, stats.nanCount());
    }
    Object min = stats.min();
    Object max = stats.max();
    // Readers disagree on the order of UUIDs, so some would prune wrongly by their bounds.
    if (min != null && max != null && length != COUNTS_ONLY && type.kind() != Type.Kind.UUID) {
      // Unlike put, compute stores nothing for a null bound.
      metrics.lowerBounds().compute(id, (key, none) -> lowerBound(type, min, length));
      metrics.upperBounds().compute(id, (key, none) -> upperBound(type, max, length));
    }
  }

  private static @Nullable Bytes lowerBound(Type type, Object scalar, int length) {
    Bytes min = Scalars.toBinary(type, scalar);
    return switch (type.kind()) {
      case STRING -> isText(min.textPrefix(length)) ? min.textPrefix(length) : null;
      case BINARY -> min.prefix(length);
      default -> min;
    };
  }

  private static @Nullable Bytes upperBound(Type type, Object max, int length) {
    Bytes prefix = lowerBound(type, max, length);
    if (prefix == null || prefix.length() == Scalars.toBinary(type, max).length()) {
      return prefix;
    }
    return type.kind() == Type.Kind.STRING ? textAfter(prefix) : bytesAfter(prefix);
  }

  /** The shortest text above everything that starts with the prefix, if there is any. */
  private static @Nullable Bytes textAfter(Bytes prefix) {
    int[] points = prefix.text().codePoints().toArray();
    for (int i = points.length - 1; i >= 0; i--) {
      if (points[i] < Character.MAX_CODE_POINT) {
        points[i] =
            points[i] + 1 == Character.MIN_SURROGATE ? Character.MAX_SURROGATE + 1 : points[i] + 1;
        return Bytes.utf8(new String(points, 0, i + 1));
      }
    }
    return null;
  }

  private static @Nullable Bytes bytesAfter(Bytes prefix) {
    for (int i = prefix.length() - 1; i >= 0; i--) {
      if (prefix.array()[i] != (byte) 0xFF) {
        byte[] after = Arrays.copyOf(prefix.array(), i + 1);
        after[i]++;
        return Bytes.wrap(after);
      }
    }
    return null;
  }

  /** Iceberg's library fails on a string bound that is not UTF-8. */
  private static boolean isText(Bytes bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.array())) != null;
    } catch (CharacterCodingException e) {
      return false;
    }
  }
}
