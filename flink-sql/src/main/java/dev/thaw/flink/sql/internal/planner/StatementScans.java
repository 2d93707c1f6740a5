package dev.thaw.flink.sql.internal.planner;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.thaw.error.InvalidInputException;
import dev.thaw.filter.Filter;
import dev.thaw.flink.source.internal.setup.ReadSettings;
import dev.thaw.flink.source.internal.setup.SourceRequest;
import dev.thaw.flink.sql.internal.definition.MetadataKeys;
import dev.thaw.flink.sql.internal.table.Target;
import dev.thaw.internal.TableAccess;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.operation.edit.TableRead;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.commit.CommitTarget;
import dev.thaw.internal.snapshot.metadata.MetadataColumns;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Gives a statement's bounded reads one version of each table, and records them, so that a sink can
 * find the reads of its own table that feed it. Its commit validates those.
 */
public final class StatementScans {
  /**
   * {@code destination} and {@code read} are null for a read of history, which no commit can
   * change.
   */
  private record Scan(
      String table,
      Target target,
      boolean locatesRows,
      @Nullable CommitTarget destination,
      @Nullable TableRead read) {}

  // The planner may wrap or copy a transformation, but it has to run the source that it was given.
  private static final Cache<Source<?, ?, ?>, Scan> BY_SOURCE =
      Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

  // The planner sets it in the session's configuration while it translates a statement.
  private static final ConfigOption<Long> QUERY_START =
      ConfigOptions.key("__table.query-start.epoch-time__").longType().noDefaultValue();

  private record Seen(Object statement, Map<String, TableMetadata> byTable) {}

  private static final Map<ReadableConfig, Seen> BY_SESSION = new WeakHashMap<>();

  private StatementScans() {}

  public static DataStream<RowData> build(
      StreamExecutionEnvironment env,
      ReadableConfig session,
      SourceRequest source,
      Target target,
      List<String> names,
      Filter filter) {
    TableMetadata loaded = TableAccess.handle(target.loader().load()).metadata();
    TableMetadata metadata = firstVersion(session, Planner.runsCompiledPlan(), loaded);
    boolean locatesRows =
        names.containsAll(List.of(MetadataColumns.FILE.name(), MetadataColumns.POSITION.name()));
    String table = identity(metadata);
    if (!ReadSettings.of(target.readOptions()).scansHead()) {
      return remember(
          source.build(env, metadata), new Scan(table, target, locatesRows, null, null));
    }
    Schema schema = metadata.schema();
    StructType columns =
        Query.columnsOrMetadataOf(
            schema,
            names.stream()
                .filter(
                    name -> schema.struct().indexOf(name) >= 0 || !MetadataKeys.isOfCommit(name))
                .toList());

    CommitTarget destination = target.destination();
    if (!locatesRows) {
      destination = CommitTarget.branch(destination.branch());
    }
    // A statement with a WAP id builds on the snapshots that were staged under that id before.
    StoredSnapshot staged = destination.wapId() == null ? null : destination.parentIn(metadata);
    TableMetadata seen =
        staged == null ? metadata : metadata.withOnlyBranch(destination.branch(), staged.id());
    StoredSnapshot head = seen.history().head(destination.branch());
    DataStream<RowData> rows = source.build(env, seen);
    TableRead read =
        new TableRead(head == null ? null : head.id(), columns, Condition.bind(filter, schema));
    return remember(rows, new Scan(table, target, locatesRows, destination, read));
  }

  private static DataStream<RowData> remember(DataStream<RowData> rows, Scan scan) {
    BY_SOURCE.put(sourcesOf(rows).findAny().orElseThrow(), scan);
    return rows;
  }

  private static Stream<Source<?, ?, ?>> sourcesOf(DataStream<?> rows) {
    return sourcesOf(rows.getTransformation());
  }

  private static Stream<Source<?, ?, ?>> sourcesOf(Transformation<?> rows) {
    return rows.getTransitivePredecessors().stream()
        .filter(SourceTransformation.class::isInstance)
        .map(step -> ((SourceTransformation<?, ?, ?>) step).getSource());
  }

  /** Whether a scan of this table feeds a sink. */
  public static boolean reads(Transformation<?> sink, TableMetadata table) {
    return sourcesOf(sink)
        .map(BY_SOURCE::getIfPresent)
        .anyMatch(scan -> scan != null && scan.table().equals(identity(table)));
  }

  /** The reads of the branch that a sink is about to change. */
  public static List<TableRead> readsOf(DataStream<?> input, Target target) {
    return ofDestination(input, target).map(scan -> requireNonNull(scan.read())).toList();
  }

  /**
   * The snapshot of the row positions that a sink gets. Null if the table is empty or no row can
   * match.
   */
  public static @Nullable Long locatedSnapshot(DataStream<?> input, Target target) {
    return ofDestination(input, target)
        .filter(Scan::locatesRows)
        .findAny()
        .map(scan -> requireNonNull(scan.read()).snapshotId())
        .orElse(null);
  }

  /** The table of an UPDATE or DELETE with its hints, which Flink gives only to the scan. */
  public static Target locating(DataStream<?> input, Target unhinted) {
    List<Target> found =
        feeding(input, unhinted)
            .filter(Scan::locatesRows)
            .map(scan -> scan.target().toChange())
            .distinct()
            .toList();
    if (found.size() > 1) {
      throw new InvalidInputException(
          "A subquery reads `_file` and `_pos` of the table that is changed, under other options."
              + " Give both the same, or leave those columns out.");
    }
    return found.isEmpty() ? unhinted : found.get(0);
  }

  private static Stream<Scan> ofDestination(DataStream<?> input, Target target) {
    CommitTarget destination = target.destination();
    return feeding(input, target).filter(scan -> destination.equals(scan.destination()));
  }

  private static Stream<Scan> feeding(DataStream<?> input, Target target) {
    List<Scan> scans =
        sourcesOf(input).map(BY_SOURCE::getIfPresent).filter(Objects::nonNull).distinct().toList();
    if (scans.isEmpty()) {
      return Stream.empty();
    }
    String table = identity(TableAccess.handle(target.loader().load()).metadata());
    return scans.stream().filter(scan -> scan.table().equals(table));
  }

  /** A registered copy of a table has the same UUID. */
  private static String identity(TableMetadata metadata) {
    return metadata.uuid() + metadata.location();
  }

  /**
   * The version of this table that the statement saw first. A self-join or an UPDATE with a
   * subquery must see only one.
   */
  static synchronized TableMetadata firstVersion(
      ReadableConfig session, boolean compiled, TableMetadata newest) {
    long start = startOf(session);
    // The batch planner translates some scans early, and then sets the start time again.
    Object statement = compiled ? start : OptimizerStep.requireRun(session);
    Seen seen = BY_SESSION.get(session);
    if (seen == null || !seen.statement().equals(statement)) {
      seen = new Seen(statement, new HashMap<>());
      BY_SESSION.put(session, seen);
    }
    return seen.byTable().computeIfAbsent(identity(newest), table -> newest);
  }

  /** When the planner began to optimize or to translate the session's statement. */
  static long startOf(ReadableConfig session) {
    Long start = session.getOptional(QUERY_START).orElse(null);
    if (start == null || !(session instanceof TableConfig)) {
      throw Planner.unknown(
          "which reads belong to one statement", "its session has no " + QUERY_START.key());
    }
    return start;
  }
}
