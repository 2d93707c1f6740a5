package dev.thaw.flink.sql.internal.sink;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.flink.sql.internal.table.MissingTable;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.base.option.CatalogOptions;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.metastore.ConditionalDrop;
import dev.thaw.internal.metastore.type.CatalogType;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.table.catalog.StagedTable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drops the table of a {@code CREATE TABLE … AS} whose job fails or is cancelled. The table exists
 * from the start, since the writers need it and a stream never finishes.
 */
final class NewTable implements StagedTable {
  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(NewTable.class);

  private final String sinkPrefix = UUID.randomUUID() + "-";
  // Flink takes this object before the table is created, and sends it to the JobManager afterwards.
  private @Nullable Created created;

  private record Created(
      CatalogOptions catalogOptions, TableName name, @Nullable String uuid, boolean queryIsBounded)
      implements Serializable {}

  /** The same table, with a write option that marks the snapshots of this statement's sink. */
  Target marking(Target table) {
    Map<String, String> options = new HashMap<>(table.writeOptions());
    options.put(SinkSetup.IDENTITY_PREFIX, sinkPrefix);
    return new Target(
        table.loader(),
        table.schema(),
        table.readOptions(),
        options,
        table.mergeProperties(),
        table.missing());
  }

  /** False if someone else has created the table since the statement was staged. */
  boolean create(MissingTable table, boolean queryIsBounded) {
    Map<String, String> options = new HashMap<>(table.catalogOptions().given());
    // The JobManager has another working directory.
    if (CatalogType.of(options) == CatalogType.HADOOP) {
      options.put("warehouse", Locations.absolute(options.getOrDefault("warehouse", "")));
    }
    TableMetadata metadata = table.create();
    if (metadata != null) {
      created =
          new Created(new CatalogOptions(options), table.name(), metadata.uuid(), queryIsBounded);
    }
    return metadata != null;
  }

  @Override
  public void begin() {
    // The table was created when the job was built.
  }

  @Override
  public void commit() {
    // The sink has committed the rows.
  }

  @Override
  public void abort() {
    Created table = created;
    if (table == null) {
      return;
    }
    TableName name = table.name();
    try (Catalog catalog = Catalog.open(table.catalogOptions().given(), new FlinkStorage())) {
      ((ConditionalDrop) catalog)
          .dropIf(name.database(), name.table(), last -> mayDrop(last.metadata(), table));
    } catch (ThawException e) {
      // An exception here would hide the job's own failure, and can stop the JobManager.
      LOG.error("CREATE TABLE ... AS failed, and could not drop {}. Use DROP TABLE.", name, e);
    }
  }

  /** Whether it is still the table that the statement created, and has no rows that must stay. */
  private boolean mayDrop(TableMetadata table, Created created) {
    return Objects.equals(table.uuid(), created.uuid())
        // A snapshot that has expired may have been another writer's.
        && table.history().snapshots().size() >= table.lastSequenceNumber()
        && table.history().snapshots().values().stream()
            .noneMatch(snapshot -> addsRowsToKeep(snapshot, created.queryIsBounded()));
  }

  /** Another writer's rows stay. So do a stream's, since cancelling is the usual way to end it. */
  private boolean addsRowsToKeep(StoredSnapshot snapshot, boolean isBounded) {
    String sink = snapshot.summary(SinkCommit.IDENTITY);
    return !(isBounded && sink != null && sink.startsWith(sinkPrefix))
        && !Set.of("replace", "delete").contains(snapshot.operation())
        && !"0".equals(snapshot.summary("total-records"));
  }
}
