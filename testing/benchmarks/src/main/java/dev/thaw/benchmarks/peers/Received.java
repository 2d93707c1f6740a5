package dev.thaw.benchmarks.peers;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** One subtask's replay of the rows or changes that a query gives, as a sum of their hashes. */
final class Received implements SinkWriter<RowData> {
  private static final List<Received> ALL = new CopyOnWriteArrayList<>();

  private final Orders orders;
  // Without before-images, a key's former hash has to be remembered.
  private final long @Nullable [] hashByKey;
  private final long @Nullable [] nanosByKey;
  private final AtomicLong checksum = new AtomicLong();
  private final AtomicLong rows = new AtomicLong();

  Received(Step step) {
    orders = step.orders();
    hashByKey = step.task() == Step.Task.READ_UPSERTS ? new long[orders.keys()] : null;
    nanosByKey = step.task() == Step.Task.LATENCY ? new long[orders.keys()] : null;
    ALL.add(this);
  }

  static long checksum() {
    return ALL.stream().mapToLong(part -> part.checksum.get()).sum();
  }

  static long rows() {
    return ALL.stream().mapToLong(part -> part.rows.get()).sum();
  }

  /** When a key arrived, by {@link System#nanoTime}. */
  static long arrivalOf(int key) {
    return ALL.stream().mapToLong(part -> requireNonNull(part.nanosByKey)[key]).sum();
  }

  @Override
  public void write(RowData row, Context context) {
    int key = orders.keyIn(row);
    boolean adds = row.getRowKind() == RowKind.INSERT || row.getRowKind() == RowKind.UPDATE_AFTER;
    long change;
    if (hashByKey == null) {
      change = adds ? Orders.hashOf(row, key) : -Orders.hashOf(row, key);
    } else {
      change = (adds ? Orders.hashOf(row, key) : 0) - hashByKey[key];
      hashByKey[key] += change;
    }
    if (nanosByKey != null) {
      nanosByKey[key] = System.nanoTime();
    }
    rows.lazySet(rows.getPlain() + 1);
    checksum.lazySet(checksum.getPlain() + change);
  }

  @Override
  public void flush(boolean endOfInput) {}

  @Override
  public void close() {}
}
