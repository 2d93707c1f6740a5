package dev.thaw.flink.sql.internal.sink;

import dev.thaw.error.AlreadyExistsException;
import dev.thaw.error.InvalidInputException;
import dev.thaw.error.ThawException;
import dev.thaw.flink.sink.internal.ingest.CheckpointingChecks;
import dev.thaw.flink.sql.internal.planner.DecimalCasts;
import dev.thaw.flink.sql.internal.planner.MergingInput;
import dev.thaw.flink.sql.internal.planner.Staging;
import dev.thaw.flink.sql.internal.planner.Submissions;
import dev.thaw.flink.sql.internal.table.MissingTable;
import dev.thaw.flink.sql.internal.table.Target;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.catalog.StagedTable;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.abilities.SupportsBucketing;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsStaging;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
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
        MergingInput.Sink,
        DecimalCasts.Sink {
  private final DynamicTableFactory.Context context;
  private final Supplier<Target> table;
  private final @Nullable NewDeclaration declaration;
  private final Submissions submissions;
  private final NewTable staged = new NewTable();
  // Null for EXPLAIN, which is planned without being staged.
  private @Nullable StagingPurpose purpose;
  private @Nullable MissingTable missing;
  // Null if the query is not to run.
  private @Nullable ThawTableSink writer;

  /**
   * @param table finds or defines the table; called late, since Flink obscures a factory's errors
   * @param declaration null for a table in a Thaw catalog
   */
  public NewTableSink(
      DynamicTableFactory.Context context,
      Supplier<Target> table,
      @Nullable NewDeclaration declaration,
      Submissions submissions) {
    this.context = context;
    this.table = table;
    this.declaration = declaration;
    this.submissions = submissions;
    submissions.undoAbandoned();
  }

  @Override
  public StagedTable applyStaging(StagingContext staging) {
    purpose = staging.getStagingPurpose();
    try {
      Target target = table.get();
      missing = target.missing();
      if (missing != null || runsOnExistingTable()) {
        // The writer has to prepare the planner before that optimizes.
        writer = writerOf(missing == null ? target : staged.marking(target));
      }
      return staged;
    } catch (ThawException e) {
      throw e.inTable(tableName());
    }
  }

  /** Only the job that created the table may resume. Flink refuses the savepoint of any other. */
  private boolean runsOnExistingTable() {
    ReadableConfig config = context.getConfiguration();
    if (purpose == StagingPurpose.CREATE_TABLE_AS) {
      throw alreadyExists();
    } else if (purpose != StagingPurpose.CREATE_TABLE_AS_IF_NOT_EXISTS) {
      throw Staging.cannotReplace();
    } else if (config.getOptional(StateRecoveryOptions.SAVEPOINT_PATH).isEmpty()) {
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

  private ThawTableSink writerOf(Target target) {
    return ThawTableSink.of(
        target, context.getCatalogTable().getResolvedSchema(), context.getConfiguration());
  }

  private static AlreadyExistsException alreadyExists() {
    return new AlreadyExistsException(
        "It already exists. Use INSERT INTO to add the rows, or choose another name.");
  }

  private String tableName() {
    return writer != null
        ? writer.columns().table()
        : context.getObjectIdentifier().toObjectPath().getFullName();
  }

  @Override
  public DecimalCasts.Columns columns() {
    return writer == null ? new DecimalCasts.Columns("", List.of(), List.of()) : writer.columns();
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode input) {
    ThawTableSink planned = plannedWriter();
    return planned == null ? input : planned.getChangelogMode(input);
  }

  @Override
  public boolean mergesChanges() {
    ThawTableSink planned = plannedWriter();
    return planned != null && planned.mergesChanges();
  }

  private @Nullable ThawTableSink plannedWriter() {
    if (purpose == null && writer == null) {
      writer = writerOf(table.get());
    }
    return writer;
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context sinkContext) {
    return (DataStreamSinkProvider)
        (provider, input) -> {
          if (purpose == null) {
            return input.sinkTo(new DiscardingSink<>()).name(asSummaryString());
          } else if (declaration != null && !declaration.mayUseName(purpose)) {
            return emptyJob(input);
          }
          try {
            DataStreamSink<?> sink =
                writer != null && (missing == null || create(missing, input))
                    ? ((DataStreamSinkProvider) writer.getSinkRuntimeProvider(sinkContext))
                        .consumeDataStream(provider, input)
                    : emptyJob(input);
            if (declaration != null) {
              declaration.store(missing != null);
            }
            return sink;
          } catch (RuntimeException e) {
            staged.abort();
            throw e;
          }
        };
  }

  /** Flink needs a job. This one ends at once, and the query is no part of it. */
  private DataStreamSink<?> emptyJob(DataStream<RowData> input) {
    return input
        .getExecutionEnvironment()
        .fromData(0)
        .sinkTo(new DiscardingSink<>())
        .name(tableName() + " exists")
        .setParallelism(1);
  }

  /** False if someone else has created the table since the statement was staged. */
  private boolean create(MissingTable newTable, DataStream<RowData> input) {
    if (staged.create(newTable, CheckpointingChecks.isBounded(input))) {
      submissions.await(input.getExecutionEnvironment(), staged::abort);
      return true;
    } else if (purpose != StagingPurpose.CREATE_TABLE_AS_IF_NOT_EXISTS) {
      throw alreadyExists().inTable(tableName());
    }
    return false;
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
    return "Thaw " + tableName();
  }
}
