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
 * A result's rows, for a reader that must not block. Flink's own iterator waits for the next row
 * and swallows interrupts, so it runs on a thread of its own.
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
      // The execution owns the job, which closing this iterator would cancel.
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

  /** Whether every row has been taken. If the result ended by a failure, throws that instead. */
  public boolean isExhausted() throws InterruptedException, ExecutionException {
    return fetched.isDone() && rows.isEmpty() && fetched.get();
  }

  @Override
  public void close() {
    fetcher.interrupt();
  }
}
