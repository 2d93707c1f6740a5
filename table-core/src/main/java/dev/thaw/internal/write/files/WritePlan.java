package dev.thaw.internal.write.files;

import static java.util.Objects.requireNonNull;

import dev.thaw.error.UnsupportedFeatureException;
import dev.thaw.internal.base.option.TableProperty;
import dev.thaw.internal.data.vector.Batch;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.files.FileFormat;
import dev.thaw.internal.snapshot.files.TableFiles;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.metadata.TableProperties;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.partition.PartitionField;
import dev.thaw.partition.PartitionSpec;
import dev.thaw.partition.Transform;
import dev.thaw.schema.Schema;
import dev.thaw.schema.Types;
import java.io.Serializable;
import java.util.Map;

/**
 * How a writer lays out its files, fixed when it starts.
 *
 * @param properties the table's, with the job's overrides
 */
public record WritePlan(
    String tableName,
    String tableUuid,
    String dataFolder,
    Schema schema,
    PartitionSpec spec,
    TableProperties properties)
    implements Serializable {

  /** A target file size that is never reached. */
  public static final long NO_FILE_SIZE = 1L << 50;

  /** Fails if Thaw cannot write to the table. */
  public static WritePlan of(
      TableHandle table, TableMetadata metadata, Map<String, String> overrides) {
    table.checkWritable(metadata);
    TableProperties properties = metadata.properties().overriddenBy(overrides);
    PartitionSpec spec = metadata.layout().spec();
    table.explain(
        () -> {
          checkProperties(properties);
          Batch.empty(metadata.schema().struct());
          for (PartitionField field : spec.fields()) {
            if (metadata.layout().typeOf(field).equals(Types.UNKNOWN)) {
              throw new UnsupportedFeatureException(
                  ("Partition field '%s' with the transform %s is not supported. Change the table's"
                          + " partitioning to write to it.")
                      .formatted(field.name(), field.transform()));
            }
          }
        });
    String folder = CommitTarget.dataFolder(metadata.location(), properties);
    return new WritePlan(
        table.name(), requireNonNull(metadata.uuid()), folder, metadata.schema(), spec, properties);
  }

  public WritePlan withFileSize(long bytes) {
    String size = Long.toString(Math.min(bytes, NO_FILE_SIZE));
    return overriddenBy(Map.of(TableProperty.TARGET_FILE_SIZE.key(), size));
  }

  public WritePlan overriddenBy(Map<String, String> overrides) {
    TableProperties changed = properties.overriddenBy(overrides);
    return new WritePlan(tableName, tableUuid, dataFolder, schema, spec, changed);
  }

  public WritePlan with(Schema otherSchema, PartitionSpec otherSpec) {
    return new WritePlan(tableName, tableUuid, dataFolder, otherSchema, otherSpec, properties);
  }

  /** Rejects properties that would make a later write fail. */
  public static void checkProperties(TableProperties properties) {
    properties.check();
    FileFormat.forWriting(properties).checkProperties(properties);
    MetricsPolicy.checkProperties(properties);
    TableFiles.mappingOf(properties);
  }

  /** Whether the key determines the partition. */
  public boolean partitionFollowsFromKey() {
    return spec.fields().stream()
        .allMatch(
            field ->
                field.transform().kind() == Transform.Kind.VOID
                    || schema.keyIds().contains(field.sourceId()));
  }
}
