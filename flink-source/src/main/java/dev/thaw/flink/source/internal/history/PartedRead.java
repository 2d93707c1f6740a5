package dev.thaw.flink.source.internal.history;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * A bounded read of inserts, fixed when the job is built. Its parts may be read in any order, and
 * each always gives the same rows.
 */
public interface PartedRead extends Serializable {
  RowType type();

  /** Changes with whatever decides the items and their rows. */
  long fingerprint();

  List<Part> parts(TableHandle table, int readers);

  /** A way to open parts, for one reader. Each gives its rows in batches. */
  Function<Part, Cursor<List<RowData>>> opener(TableHandle table, Workspace workspace);

  static long fingerprintOf(Object... facts) {
    return UUID.nameUUIDFromBytes(
            Arrays.toString(facts).getBytes(java.nio.charset.StandardCharsets.UTF_8))
        .getLeastSignificantBits();
  }

  static <T> Cursor<List<RowData>> mapped(Cursor<T> batches, Function<T, List<RowData>> rows) {
    return new Cursor<>() {
      @Override
      public @Nullable List<RowData> next() {
        T batch = batches.next();
        return batch == null ? null : rows.apply(batch);
      }

      @Override
      public void close() {
        batches.close();
      }
    };
  }
}
