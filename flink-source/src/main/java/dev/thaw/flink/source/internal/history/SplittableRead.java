package dev.thaw.flink.source.internal.history;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.internal.data.spill.Workspace;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.snapshot.store.TableHandle;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/**
 * A bounded, insert-only read that is fixed when the job is built. Its parts can be read in any
 * order. Each always gives the same rows in the same order, so a count of rows is a position in it.
 */
public interface SplittableRead extends Serializable {
  RowType type();

  /** A hash of all that decides the parts and their rows. It is stored in Flink state. */
  long fingerprint();

  /** The fingerprints of the parts that it can open. */
  default Set<Long> fingerprints() {
    return Set.of(fingerprint());
  }

  List<Part> parts(TableHandle table, int readers);

  /**
   * Returns the function with which one reader opens parts. A batch waits in a queue while later
   * ones are read, so it must share no buffer with them.
   */
  Function<Part, Cursor<List<RowData>>> opener(TableHandle table, Workspace workspace);

  static long fingerprintOf(Object... facts) {
    return UUID.nameUUIDFromBytes(Arrays.toString(facts).getBytes(UTF_8)).getLeastSignificantBits();
  }
}
