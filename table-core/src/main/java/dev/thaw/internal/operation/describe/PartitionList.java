package dev.thaw.internal.operation.describe;

import dev.thaw.internal.data.value.Bytes;
import dev.thaw.internal.data.value.JavaScalars;
import dev.thaw.internal.snapshot.manifest.Partition;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.internal.write.files.NewFiles;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Lists the partitions that hold data files, each as its field names and their values in text. */
public final class PartitionList {
  private PartitionList() {}

  /** A file of an earlier partitioning is listed under the fields that it was written with. */
  public static List<Map<String, @Nullable String>> of(TableHandle table) {
    TableMetadata metadata = table.metadata();
    StoredSnapshot current = metadata.history().current();
    return table.manifests().liveEntries(current, metadata.layout(), false).stream()
        .map(entry -> entry.file().partition())
        .distinct()
        .map(partition -> describe(metadata, partition))
        .filter(values -> !values.isEmpty())
        .distinct()
        .sorted(Comparator.comparing(Object::toString))
        .toList();
  }

  private static Map<String, @Nullable String> describe(
      TableMetadata metadata, Partition partition) {
    List<PartitionField> fields = metadata.layout().spec(partition.specId()).fields();
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (int i = 0; i < fields.size(); i++) {
      PartitionField field = fields.get(i);
      Object scalar = partition.values().get(i);
      if (field.transform().kind() != Transform.Kind.VOID) {
        values.put(
            nameOf(field, metadata),
            scalar == null ? null : text(field, metadata.layout().typeOf(field), scalar));
      }
    }
    return values;
  }

  /** An identity field keeps its name when its column is renamed, but SQL goes by the column's. */
  private static String nameOf(PartitionField field, TableMetadata metadata) {
    return metadata.schema().struct().fields().stream()
        .filter(column -> column.id() == field.sourceId())
        .filter(column -> field.transform().kind() == Transform.Kind.IDENTITY)
        .map(Field::name)
        .findFirst()
        .orElse(field.name());
  }

  private static String text(PartitionField field, Type type, Object scalar) {
    return switch (field.transform().kind()) {
      case YEAR, MONTH, HOUR -> NewFiles.describe(field.transform(), type, scalar);
      case UNKNOWN -> scalar.toString();
      default -> text(JavaScalars.toJava(type, scalar));
    };
  }

  private static String text(Object value) {
    return value instanceof ByteBuffer bytes ? Bytes.copyOf(bytes).toString() : value.toString();
  }
}
