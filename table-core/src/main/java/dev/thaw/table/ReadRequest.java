package dev.thaw.table;

import dev.thaw.filter.Filter;
import dev.thaw.internal.data.condition.Condition;
import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.value.JavaValues;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.read.diff.ChangeBatch;
import dev.thaw.internal.read.diff.Differ;
import dev.thaw.internal.read.diff.Query;
import dev.thaw.internal.snapshot.archive.Recall;
import dev.thaw.internal.snapshot.metadata.StoredSnapshot;
import dev.thaw.internal.snapshot.metadata.TableMetadata;
import dev.thaw.internal.snapshot.store.TableHandle;
import dev.thaw.row.Change;
import dev.thaw.schema.Schema;
import dev.thaw.schema.StructType;
import java.util.List;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.jspecify.annotations.Nullable;

/** What a scan or a diff is about to read. */
record ReadRequest(
    TableHandle table,
    TableMetadata metadata,
    Schema schema,
    @Nullable StoredSnapshot from,
    @Nullable StoredSnapshot to,
    StructType columns,
    Filter filter,
    List<Integer> keyIds) {

  ReadRequest(
      TableHandle table,
      TableMetadata metadata,
      Schema schema,
      @Nullable StoredSnapshot from,
      @Nullable StoredSnapshot to) {
    this(table, metadata, schema, from, to, schema.struct(), Filter.all(), schema.keyIds());
  }

  ReadRequest select(String... names) {
    StructType selected = table.explained(() -> Query.columnsOf(schema, List.of(names)));
    return new ReadRequest(table, metadata, schema, from, to, selected, filter, keyIds);
  }

  ReadRequest filter(Filter more) {
    return new ReadRequest(table, metadata, schema, from, to, columns, filter.and(more), keyIds);
  }

  ReadRequest key(String... names) {
    List<Integer> ids = table.explained(() -> Query.keyIdsOf(schema, List.of(names)));
    return new ReadRequest(table, metadata, schema, from, to, columns, filter, ids);
  }

  /** With what it needs from the archive. */
  ReadRequest recalling(Recall recall) {
    TableHandle past = recall.in(table);
    return new ReadRequest(
        past, recall.addTo(table, metadata), schema, from, to, columns, filter, keyIds);
  }

  Query query() {
    return new Query(columns, table.explained(() -> Condition.bind(filter, schema)), keyIds, true);
  }

  /** The changes, one batch at a time. */
  Cursor<Stream<Change>> open() {
    return new Differ(table, metadata, Workspace.standard())
        .diff(from, to, query())
        .map(this::changesIn);
  }

  Stream<Change> changesIn(ChangeBatch batch) {
    return IntStream.range(0, batch.size())
        .mapToObj(
            row -> new Change(batch.kinds()[row], JavaValues.row(columns, batch.rows(), row)));
  }

  /** Closes the cursor when the stream is closed or read to its end. */
  static <T> Stream<T> stream(Cursor<Stream<T>> cursor) {
    Spliterator<Stream<T>> results =
        new Spliterators.AbstractSpliterator<>(
            Long.MAX_VALUE, Spliterator.ORDERED | Spliterator.NONNULL) {
          private boolean ended;

          @Override
          public boolean tryAdvance(Consumer<? super Stream<T>> action) {
            Stream<T> next = ended ? null : cursor.next();
            if (next == null) {
              ended = true;
              cursor.close();
              return false;
            }
            action.accept(next);
            return true;
          }
        };
    return StreamSupport.stream(results, false).onClose(cursor::close).flatMap(batch -> batch);
  }
}
