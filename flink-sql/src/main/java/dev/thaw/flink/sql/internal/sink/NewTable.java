package dev.thaw.flink.sql.internal.sink;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.ThawException;
import dev.thaw.flink.common.internal.storage.FlinkStorage;
import dev.thaw.flink.sink.internal.SinkSetup;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.CatalogType;
import dev.thaw.internal.base.option.Options;
import dev.thaw.internal.base.path.Locations;
import dev.thaw.internal.operation.ingest.SinkCommit;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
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

  private final Options catalogOptions;
  private final TableName name;
  private final String sinkPrefix = UUID.randomUUID() + "-";
  // Flink takes this object before the table is created, and sends it to the JobManager afterwards.
  private @Nullable String uuid;
  private boolean isBounded;

  NewTable(Options catalogOptions, TableName name) {
    Map<String, String> options = new HashMap<>(catalogOptions.given());
    // The JobManager has another working directory.
    if (CatalogType.of(options) == CatalogType.HADOOP) {
      options.put("warehouse", Locations.absolute(catalogOptions.get("warehouse", "")));
    }
    this.catalogOptions = new Options(options);
    this.name = name;
  }

  /** Marks the snapshots that the statement's sink commits. */
  Map<String, String> writeOptions() {
    return Map.of(SinkSetup.IDENTITY_PREFIX, sinkPrefix);
  }

  void created(TableMetadata table, boolean queryIsBounded) {
    isBounded = queryIsBounded;
    uuid = table.uuid();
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
    if (uuid == null) {
      return;
    }
    try (Catalog catalog = Catalog.open(catalogOptions.given(), new FlinkStorage())) {
      if (catalog.tableExists(name)
          && isDisposable(TableAccess.handle(catalog.loadTable(name)).metadata())) {
        catalog.dropTable(name);
      }
    } catch (ThawException e) {
      // An exception here would hide the job's own failure, and can stop the JobManager.
      LOG.error("CREATE TABLE ... AS failed, and could not drop {}. Use DROP TABLE.", name, e);
    }
  }

  /** Whether it is still the table that the statement created, and has no rows to keep. */
  private boolean isDisposable(TableMetadata table) {
    return Objects.equals(table.uuid(), uuid)
        // A snapshot that has expired may have been another writer's.
        && table.history().snapshots().size() >= table.lastSequenceNumber()
        && table.history().snapshots().values().stream().noneMatch(this::addsRowsToKeep);
  }

  /** Another writer's rows stay. So do a stream's, since cancelling is the usual way to end it. */
  private boolean addsRowsToKeep(StoredSnapshot snapshot) {
    String sink = snapshot.summary(SinkCommit.IDENTITY);
    return !(isBounded && sink != null && sink.startsWith(sinkPrefix))
        && !Set.of("replace", "delete").contains(snapshot.operation())
        && !"0".equals(snapshot.summary("total-records"));
  }
}
