package dev.thaw.cli.internal.sql;

import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.jspecify.annotations.Nullable;

/**
 * Lets a result's rows be polled with a timeout. Flink's iterator blocks and swallows interrupts,
 * so it runs on a separate thread.
 */
public final class ResultRows implements AutoCloseable {
  private static final int CAPACITY = 1024;

  private final BlockingQueue<Row> rows = new ArrayBlockingQueue<>(CAPACITY);
  private final CompletableFuture<Boolean> fetched = new CompletableFuture<>();
  private final Thread fetcher;

  public ResultRows(TableResult result) {
    fetcher = new Thread(() -> fetch(result), "thaw-result");
    fetcher.setDaemon(true);
    fetcher.start();
  }

  private void fetch(TableResult result) {
    try {
      // Not closed: that would cancel the job, which the Execution owns.
      CloseableIterator<Row> iterator = result.collect();
      while (iterator.hasNext()) {
        rows.put(iterator.next());
      }
      fetched.complete(true);
    } catch (Throwable e) {
      fetched.completeExceptionally(e);
    }
  }

  /** The next row, or null if none comes in time. */
  public @Nullable Row poll(Duration wait) throws InterruptedException {
    return rows.poll(wait.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Whether every row has been taken. Throws instead if the result ended with a failure. */
  public boolean isExhausted() throws InterruptedException, ExecutionException {
    return fetched.isDone() && rows.isEmpty() && fetched.get();
  }

  @Override
  public void close() {
    fetcher.interrupt();
  }
}
