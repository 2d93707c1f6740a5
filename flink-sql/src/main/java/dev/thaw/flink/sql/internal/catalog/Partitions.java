package dev.thaw.flink.sql.internal.catalog;

import dev.thaw.flink.sql.internal.definition.CatalogTables;
import dev.thaw.internal.manifest.Manifest;
import dev.thaw.internal.manifest.Partition;
import dev.thaw.internal.metadata.TableMetadata;
import dev.thaw.internal.store.TableHandle;
import dev.thaw.internal.value.Bytes;
import dev.thaw.internal.value.JavaScalars;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Field;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.jspecify.annotations.Nullable;

/** Lists the identity partitions that hold data files, from the manifests. */
final class Partitions {
  private Partitions() {}

  /** Files of an earlier partitioning that lacks one of today's columns belong to none of them. */
  static List<CatalogPartitionSpec> of(TableHandle table) {
    TableMetadata metadata = table.metadata();
    List<String> keys = CatalogTables.partitionKeys(metadata);
    Set<Partition> partitions = new LinkedHashSet<>();
    for (Manifest manifest : table.manifests().manifestsOf(metadata.history().current())) {
      if (!manifest.holdsDeletes()) {
        table
            .manifests()
            .liveEntries(manifest, metadata.layout())
            .forEach(entry -> partitions.add(entry.file().partition()));
      }
    }
    return partitions.stream()
        .map(partition -> describe(metadata, keys, partition))
        .filter(values -> values.size() == keys.size())
        .distinct()
        .sorted(Comparator.comparing(Object::toString))
        .map(CatalogPartitionSpec::new)
        .toList();
  }

  private static Map<String, @Nullable String> describe(
      TableMetadata metadata, List<String> keys, Partition partition) {
    List<PartitionField> fields = metadata.layout().spec(partition.specId()).fields();
    Map<String, @Nullable String> values = new LinkedHashMap<>();
    for (String key : keys) {
      Field column = metadata.schema().field(key);
      for (int i = 0; i < fields.size(); i++) {
        if (fields.get(i).sourceId() == column.id()
            && fields.get(i).transform().kind() == Transform.Kind.IDENTITY) {
          Object scalar = partition.values().get(i);
          values.put(key, scalar == null ? null : text(JavaScalars.toJava(column.type(), scalar)));
        }
      }
    }
    return values;
  }

  private static String text(Object value) {
    return value instanceof ByteBuffer bytes
        ? HexFormat.of().formatHex(Bytes.copyOf(bytes).array())
        : value.toString();
  }
}
