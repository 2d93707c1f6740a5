package dev.thaw.cli.internal.resume;

import dev.thaw.internal.base.json.Json;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.LoggerFactory;

/**
 * The id of the newest checkpoint that a job was seen to complete. Another connector's sink does
 * not say what it has committed, so only this tells a lost checkpoint from one never taken.
 */
record LastCheckpoint(RecordFile file) {
  private static final Duration POLL = Duration.ofMillis(50);

  /** Returns 0 if none was seen. */
  long id() throws IOException {
    Long id = file.read(json -> Json.longValue(json, "id"));
    return id == null ? 0 : id;
  }

  /** Records the run's checkpoints until the result is closed, and once more then. */
  Closeable follow(JobRun run) {
    CountDownLatch closed = new CountDownLatch(1);
    CompletableFuture<?> done =
        CompletableFuture.runAsync(
            () -> {
              try {
                while (!closed.await(POLL.toMillis(), TimeUnit.MILLISECONDS)) {
                  update(run);
                }
                update(run);
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            },
            task -> new Thread(task, "thaw-last-checkpoint").start());
    return () -> {
      closed.countDown();
      done.join();
    };
  }

  private void update(JobRun run) {
    try {
      long id = run.lastCheckpointId();
      if (id > id()) {
        file.write(Json.object().put("id", id));
      }
    } catch (IOException | UncheckedIOException e) {
      // Flink may be deleting the folder that is listed.
      LoggerFactory.getLogger(LastCheckpoint.class).debug("Cannot record the last checkpoint", e);
    }
  }
}
