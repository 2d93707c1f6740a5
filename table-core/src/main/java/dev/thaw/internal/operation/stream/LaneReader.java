package dev.thaw.internal.operation.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.thaw.error.InvalidInputException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.ThawException;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.IndexedReader;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.read.diff.ReaderPartition;
import dev.thaw.internal.read.diff.StepsAhead;
import dev.thaw.internal.snapshot.consumer.Lane;
import dev.thaw.internal.snapshot.consumer.LaneLayout;
import dev.thaw.internal.snapshot.consumer.Position;
import dev.thaw.internal.snapshot.files.Projections;
import dev.thaw.internal.snapshot.metadata.History;
import dev.thaw.internal.snapshot.metadata.Layout;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.ChangeKind;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads the steps of lanes for one query. */
public final class LaneReader implements AutoCloseable {
  private final TableHandle table;
  private final Query query;
  private final List<Integer> tableKeyIds;
  private final Workspace workspace;
  private final Supplier<IndexedReader> newReader;
  // The queries with which a step that was begun can be finished, by their hashes.
  private final Map<Long, Query> resumable = new HashMap<>();
  private final Map<Integer, IndexedReader> readers = new HashMap<>();
  private final Map<Integer, StepsAhead> ahead = new HashMap<>();

  /** {@code tableKeyIds} is the table's primary key as of when the query was planned. */
  public LaneReader(
      TableHandle table, Query query, List<Integer> tableKeyIds, Workspace workspace) {
    this(table, query, tableKeyIds, workspace, () -> new IndexedReader(table));
  }

  /** Each lane is read through its own one of {@code newReader}'s. */
  public LaneReader(
      TableHandle table,
      Query query,
      List<Integer> tableKeyIds,
      Workspace workspace,
      Supplier<IndexedReader> newReader) {
    this.newReader = newReader;
    this.table = table;
    this.query = query;
    this.tableKeyIds = tableKeyIds;
    this.workspace = workspace;
    resumable.put(hashOf(query), query);
  }

  /**
   * Lets it finish a step whose rows were counted under another condition, with that condition. It
   * must pass every row that the query's does, and the caller must drop the others.
   */
  public LaneReader resuming(Condition wider) {
    Query counted = query.where(wider);
    resumable.putIfAbsent(hashOf(counted), counted);
    return this;
  }

  /** The layout for a new read of a query. */
  public static LaneLayout layoutFor(
      TableMetadata metadata, String branch, LaneLayout.Kind kind, int laneCount, Query query) {
    List<Integer> hashIds =
        switch (kind) {
          case SCAN -> List.of();
          case KEYED -> query.keyIds();
          case ROWS, APPENDS -> Projections.primitiveIds(query.columns());
        };
    return new LaneLayout(
        metadata.uuid(), branch, kind, laneCount, hashIds, signatureOf(hashIds, metadata.layout()));
  }

  private static String signatureOf(List<Integer> hashIds, Layout layout) {
    return new KeyCodec(Projections.plus(Types.struct(), hashIds, layout), hashIds).signature();
  }

  /**
   * A hash of everything in a query that affects a step's rows or their order. It is stored in
   * state.
   */
  public static long hashOf(Query query) {
    String text =
        describe(query.columns())
            + query.condition().describe()
            + query.keyIds()
            + query.beforeImages()
            + (query.keyOnlyDeletes() ? "keys" : "");
    return UUID.nameUUIDFromBytes(text.getBytes(UTF_8)).getLeastSignificantBits();
  }

  private static String describe(Type type) {
    return type.isNested()
        ? type.fields().stream()
            .map(field -> field.id() + ":" + describe(field.type()))
            .collect(Collectors.joining(",", "(", ")"))
        : type.toString();
  }

  /**
   * The step to read in place of the planned one, for a query that relies on a unique key. See
   * {@link KeyGuard#checked}.
   */
  public Lane withUniqueKeys(Lane planned, StepPlanner planner, List<Integer> keyIds) {
    return new KeyGuard(table, planner, query, keyIds, workspace).checked(planned);
  }

  /**
   * Reads the rest of the lane's step. Each batch comes with the snapshot at which the step ends.
   */
  public void read(Lane lane, BiConsumer<ChangeBatch, @Nullable StoredSnapshot> output) {
    try {
      readStep(lane, output);
    } catch (MissingFileException e) {
      // If expiry is the cause, fail with a message that says so.
      table.explain(
          () ->
              lane.snapshotIds()
                  .forEach(
                      id ->
                          StepPlanner.snapshotAt(table.refresh().history(), new Position(id, -1))));
      throw e.inTable(table.name());
    } catch (ThawException e) {
      throw e.inTable(table.name());
    }
  }

  /** Refreshes the table only if the known metadata lacks one of the lane's snapshots. */
  static TableMetadata metadataFor(Lane lane, TableHandle table) {
    TableMetadata known = table.metadata();
    return lane.snapshotIds().allMatch(id -> known.history().find(id) != null)
        ? known
        : table.refresh();
  }

  private void readStep(Lane lane, BiConsumer<ChangeBatch, @Nullable StoredSnapshot> output) {
    TableMetadata metadata = metadataFor(lane, table);
    table.checkSameTable(lane.layout().tableUuid(), metadata);
    Lane step = lane.reading();
    StoredSnapshot from = StepPlanner.snapshotAt(metadata.history(), step.position());
    StoredSnapshot to = StepPlanner.snapshotAt(metadata.history(), requireNonNull(step.target()));
    Query counted = queryOf(step);
    check(step, metadata, to);
    LaneLayout layout = step.layout();
    Differ differ = new Differ(table, metadata, workspace);
    boolean insertsOnly = layout.kind().onlyInserts();
    ReaderPartition byPosition = new ReaderPartition.ByPosition(step.index(), layout.laneCount());
    ReaderPartition byHash =
        new ReaderPartition.ByHash(step.index(), layout.laneCount(), layout.hashIds());
    if (from != null && table.reads().isRemote(metadata.location())) {
      ahead
          .computeIfAbsent(lane.index(), index -> new StepsAhead(table, query))
          .fetch(likelyTargets(step, metadata), metadata, insertsOnly ? byPosition : byHash);
    }
    // Either way each row goes to exactly one lane, as long as all lanes take the same step.
    // StepAligner ensures that.
    ReaderPartition share = insertsOnly && !differ.mayRemoveRows(from, to) ? byPosition : byHash;
    long skip = lane.emitted();
    try (Cursor<ChangeBatch> changes = diff(differ, from, to, lane, counted, share)) {
      for (ChangeBatch batch = changes.next(); batch != null; batch = changes.next()) {
        if (insertsOnly
            && Arrays.stream(batch.kinds()).anyMatch(kind -> kind != ChangeKind.INSERT)) {
          throw new InvalidInputException(
              "It is read as append-only, but "
                  + (to == null
                      ? "replacing it"
                      : "snapshot " + to.id() + " (" + to.operation() + ")")
                  + " deletes or changes rows. Read it as a stream without 'append-only', or start"
                  + " after that snapshot.");
        }
        if (skip < batch.size()) {
          output.accept(batch.without((int) skip), to);
        }
        skip = Math.max(0, skip - batch.size());
      }
    }
  }

  private Cursor<ChangeBatch> diff(
      Differ differ,
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to,
      Lane lane,
      Query counted,
      ReaderPartition share) {
    if (lane.inherited() != null) {
      PartFilter part =
          new PartFilter(lane.inherited().reading(), counted, differ.metadata().layout());
      return differ.diff(from, to, part.query(), share).map(part::due);
    }
    // An indexed reader serves one query.
    IndexedReader reader =
        lane.layout().kind().onlyInserts() || !counted.equals(query)
            ? null
            : readers.computeIfAbsent(lane.index(), index -> newReader.get());
    return differ.diff(from, to, counted, share, reader);
  }

  /** The snapshot at which the lane's step ends, and those of the steps that probably follow. */
  private static List<StoredSnapshot> likelyTargets(Lane lane, TableMetadata metadata) {
    History history = metadata.history();
    Position target = requireNonNull(lane.target());
    String branch = lane.layout().branch();
    List<Position> later =
        lane.layout().kind() != LaneLayout.Kind.SCAN && history.head(branch) != null
            ? new StepPlanner(branch, null).after(metadata, target, StepsAhead.SNAPSHOTS - 1)
            : List.of();
    return Stream.concat(Stream.of(target), later.stream())
        .flatMap(position -> Stream.ofNullable(StepPlanner.snapshotAt(history, position)))
        .toList();
  }

  private Query queryOf(Lane step) {
    Query counted = step.emitted() == 0 ? query : resumable.get(step.queryHash());
    if (counted == null) {
      throw new InvalidInputException(
          "The stored position is in the middle of a snapshot, and counts the rows of a query with"
              + " other columns, filters or changelog mode. Run the former query until it has"
              + " caught up and stop it then, or start without the state.");
    }
    return counted;
  }

  private void check(Lane lane, TableMetadata metadata, @Nullable StoredSnapshot to) {
    LaneLayout layout = lane.layout();
    if (layout.kind() == LaneLayout.Kind.SCAN) {
      return;
    }
    if (to != null) {
      SchemaConflict.check(query.columns(), metadata, to);
    }
    boolean followsTableKey =
        layout.kind() == LaneLayout.Kind.KEYED && query.keyIds().equals(tableKeyIds);
    if ((followsTableKey && !tableKeyIds.equals(metadata.schema().keyIds()))
        || !layout.hashSignature().equals(signatureOf(layout.hashIds(), metadata.layout()))) {
      throw new InvalidInputException(
          "The columns that identify its rows have changed since the stream began, so changes could"
              + " no longer be kept in order. Empty what the job has written and start it without"
              + " its state.");
    }
  }

  @Override
  public void close() {
    ahead.values().forEach(StepsAhead::close);
    readers.values().forEach(IndexedReader::close);
    readers.clear();
  }
}
