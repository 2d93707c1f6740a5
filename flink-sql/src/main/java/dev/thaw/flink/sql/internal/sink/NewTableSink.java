package dev.thaw.flink.sql.internal.sink;

import dev.thaw.catalog.Catalog;
import dev.thaw.catalog.TableName;
import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.NotFoundException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.sink.internal.ingest.CheckpointingChecks;
import dev.thaw.flink.sql.internal.definition.DerivedName;
import dev.thaw.flink.sql.internal.definition.TableDefinition;
import dev.thaw.flink.sql.internal.option.TableOptions;
import dev.thaw.flink.sql.internal.planner.DecimalCasts;
import dev.thaw.flink.sql.internal.planner.ReplaceTable;
import dev.thaw.flink.sql.internal.planner.Submissions;
import dev.thaw.flink.sql.internal.table.Declaration;
import dev.thaw.flink.sql.internal.table.MissingTable;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.base.option.Options;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.StagedTable;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsBucketing;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The sink of {@code CREATE TABLE … AS} and {@code [CREATE OR] REPLACE TABLE … AS}. It creates the
 * table as the last step of planning, and writes through an ordinary sink.
 */
public final class NewTableSink
    implements DynamicTableSink,
        SupportsStaging,
        SupportsPartitioning,
        SupportsBucketing,
        DecimalCasts.Sink {
  /** What the statement has to do, as far as its plan can tell. */
  private enum Work {
    EXPLAIN,
    CREATE,
    CREATE_IF_MISSING,
    RESUME,
    NOTHING
  }

  private final Catalog catalog;
  private final Options catalogOptions;
  private final Submissions submissions;
  private final TableName name;
  private final ResolvedCatalogTable declared;
  private final ReadableConfig config;
  private final NewTable staged;
  // EXPLAIN is the one statement that is planned without being staged.
  private Work work = Work.EXPLAIN;
  private @Nullable ThawTableSink writer;

  public NewTableSink(
      Catalog catalog,
      Options catalogOptions,
      Submissions submissions,
      TableName name,
      ResolvedCatalogTable declared,
      ReadableConfig config) {
    this.catalog = catalog;
    this.catalogOptions = catalogOptions;
    this.submissions = submissions;
    this.name = name;
    this.declared = declared;
    this.config = config;
    this.staged = new NewTable(catalogOptions, name);
  }

  @Override
  public StagedTable applyStaging(StagingContext context) {
    try {
      work = workFor(context.getStagingPurpose());
      if (work != Work.NOTHING) {
        // A sink may have to prepare the planner before it optimizes.
        writer();
      }
      return staged;
    } catch (ThawException e) {
      throw e.inTable(name);
    }
  }

  private Work workFor(StagingPurpose purpose) {
    DerivedName derived = DerivedName.find(catalog, name);
    if (derived != null) {
      throw derived.readOnly().inTable(derived.table());
    } else if (!catalog.databaseExists(name.database())) {
      throw new NotFoundException(
          "Its database '" + name.database() + "' does not exist. Use CREATE DATABASE first.");
    }
    boolean ifMissing = purpose == StagingPurpose.CREATE_TABLE_AS_IF_NOT_EXISTS;
    if (!catalog.tableExists(name)) {
      return ifMissing ? Work.CREATE_IF_MISSING : Work.CREATE;
    } else if (ifMissing) {
      return resumesFromSavepoint() ? Work.RESUME : Work.NOTHING;
    } else if (purpose == StagingPurpose.CREATE_TABLE_AS) {
      throw new AlreadyExistsException(
          "It already exists. Use INSERT INTO to add the rows, or choose another name.");
    }
    throw ReplaceTable.refusal();
  }

  /** The job that created the table goes on. Flink refuses the savepoint of any other job. */
  private boolean resumesFromSavepoint() {
    if (config.getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isEmpty()) {
      return false;
    } else if (config.get(StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE)) {
      throw new InvalidInputException(
          "It already exists, and with '"
              + StateRecoveryOptions.SAVEPOINT_IGNORE_UNCLAIMED_STATE.key()
              + "' the savepoint may be another job's, so its rows could be added again. Turn that"
              + " option off, or resume with INSERT INTO.");
    }
    return true;
  }

  private ThawTableSink writer() {
    if (writer == null) {
      try {
        Target target = work == Work.RESUME ? existingTarget() : newTarget();
        ResolvedSchema schema = declared.getResolvedSchema();
        writer =
            ThawTableSink.of(target, Declaration.checked(schema, target.schema()), schema, config);
      } catch (ThawException e) {
        throw e.inTable(name);
      }
    }
    return writer;
  }

  private Target newTarget() {
    TableDefinition definition = TableDefinition.inCatalog(declared);
    return Target.of(
        catalog.loader(name),
        definition.schema(),
        TableOptions.fromProperties(definition.properties()),
        staged.writeOptions(),
        new MissingTable(catalogOptions, name, definition));
  }

  private Target existingTarget() {
    TableMetadata metadata = TableAccess.handle(catalog.loadTable(name)).metadata();
    return Target.of(
        catalog.loader(name),
        metadata.schema(),
        TableOptions.fromProperties(metadata.properties().values()),
        Map.of(),
        null);
  }

  @Override
  public String tableName() {
    return name.toString();
  }

  @Override
  public List<String> valueNames() {
    return work == Work.NOTHING ? List.of() : writer().valueNames();
  }

  @Override
  public List<String> key() {
    return writer().key();
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode input) {
    return work == Work.NOTHING ? input : writer().getChangelogMode(input);
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context sinkContext) {
    return (DataStreamSinkProvider)
        (context, input) ->
            switch (work) {
              case EXPLAIN -> input.sinkTo(new DiscardingSink<>()).name(asSummaryString());
              case NOTHING -> nothing(input);
              case RESUME -> write(context, input, sinkContext);
              case CREATE, CREATE_IF_MISSING ->
                  create(input) ? writeOrDrop(context, input, sinkContext) : nothing(input);
            };
  }

  /** Flink needs a job. This one ends at once, and the query is no part of it. */
  private DataStreamSink<?> nothing(DataStream<RowData> input) {
    return input
        .getExecutionEnvironment()
        .fromData(0)
        .sinkTo(new DiscardingSink<>())
        .name(name + " exists")
        .setParallelism(1);
  }

  /** False if someone else has created the table since the statement was staged. */
  private boolean create(DataStream<RowData> input) {
    TableDefinition definition = TableDefinition.inCatalog(declared);
    try {
      staged.created(
          TableAccess.handle(
                  catalog.createTable(
                      name, definition.schema(), definition.spec(), definition.properties()))
              .metadata(),
          CheckpointingChecks.isBounded(input));
      return true;
    } catch (AlreadyExistsException e) {
      if (work == Work.CREATE_IF_MISSING && catalog.tableExists(name)) {
        return false;
      }
      throw e.inTable(name);
    }
  }

  private DataStreamSink<?> writeOrDrop(
      ProviderContext context, DataStream<RowData> input, Context sinkContext) {
    try {
      submissions.await(input.getExecutionEnvironment(), staged::abort);
      return write(context, input, sinkContext);
    } catch (RuntimeException e) {
      staged.abort();
      throw e;
    }
  }

  private DataStreamSink<?> write(
      ProviderContext context, DataStream<RowData> input, Context sinkContext) {
    return ((DataStreamSinkProvider) writer().getSinkRuntimeProvider(sinkContext))
        .consumeDataStream(context, input);
  }

  @Override
  public void applyStaticPartition(Map<String, String> partition) {
    // The statement has no PARTITION clause. Flink wants this interface for PARTITIONED BY.
  }

  /** The table's definition refuses what Iceberg cannot store, with a better message. */
  @Override
  public Set<TableDistribution.Kind> listAlgorithms() {
    return EnumSet.allOf(TableDistribution.Kind.class);
  }

  @Override
  public boolean requiresBucketCount() {
    return false;
  }

  /** Every copy must create the one table that Flink has been told to abort. */
  @Override
  public DynamicTableSink copy() {
    return this;
  }

  @Override
  public String asSummaryString() {
    return "Thaw " + name;
  }
}
