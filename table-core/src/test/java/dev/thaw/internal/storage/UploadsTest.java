package dev.thaw.internal.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.fail;

import dev.thaw.error.StorageException;
import dev.thaw.internal.base.task.StorageThreads;
import dev.thaw.io.Storage;
import dev.thaw.testing.CountingStore;
import dev.thaw.testing.SameThread;
import dev.thaw.testing.WatchedStorage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UploadsTest {
  private final CountingStore store = new CountingStore();
  private final Uploads uploads = new Uploads(store);

  @BeforeEach
  void uploadAsLateAsPossible() {
    store.runOn(SameThread.LATE);
  }

  private boolean write(int files, int length) {
    for (int i = 0; i < files; i++) {
      uploads.write("f" + i, new byte[length]);
    }
    return true;
  }

  @Test
  void holdsALimitedNumberOfFilesAndBytes() {
    uploads.together(() -> write(100, 1) && assertWritten(100 - Request.AT_ONCE));
    assertWritten(100);
    store.locations().forEach(store::delete);

    uploads.together(() -> write(10, 4 << 20) && assertWritten(6));
  }

  @Test
  void localFilesAreAllThereAtTheEndOrTheWorkFails(@TempDir Path folder) {
    Uploads local = new Uploads(Storage.local(), (location, content) -> fail("It is not cached"));
    Supplier<Boolean> work =
        () -> {
          IntStream.range(0, 100).forEach(i -> local.write(folder + "/p/" + i, new byte[i]));
          return true;
        };

    local.together(work);

    assertThat(Storage.local().list(folder + "/p"))
        .hasSize(100)
        .allMatch(file -> file.name().equals(Long.toString(file.length())));
    assertThatThrownBy(() -> local.together(work)).isInstanceOf(StorageException.class);
  }

  @Test
  void noLocalFileAppearsAfterTheWorkWasInterrupted(@TempDir Path folder) {
    CompletableFuture<Void> begun = new CompletableFuture<>();
    Uploads local =
        new Uploads(
            new WatchedStorage() {
              @Override
              public ExecutorService writeExecutorFor(String location) {
                return StorageThreads.SHARED;
              }

              @Override
              public OutputStream create(String location) {
                begun.complete(null);
                LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
                return super.create(location);
              }
            });

    Throwable failure =
        catchThrowable(
            () ->
                local.together(
                    () -> {
                      local.write(folder + "/slow", new byte[1]);
                      begun.join();
                      Thread.currentThread().interrupt();
                      throw new CancellationException();
                    }));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(failure).isInstanceOf(CancellationException.class);
    assertThat(folder.resolve("slow")).hasSize(1);
  }

  private boolean assertWritten(int files) {
    assertThat(store.locations()).hasSize(files);
    return true;
  }

  @Test
  void showsItsOwnFilesAndLeavesWaitingToTheOutermostCall() {
    uploads.together(
        () -> {
          uploads.together(() -> write(2, 1));
          assertWritten(0);
          return assertThat(uploads.status("f1")).isNotNull();
        });
  }

  @Test
  void reportsAFailureThatAWriterIgnored() {
    store.fail(request -> request.equals("PUT f0"));

    assertThatThrownBy(() -> uploads.together(() -> catchThrowable(() -> write(100, 1))))
        .isInstanceOf(StorageException.class)
        .hasMessageContaining("f0");
  }

  @Test
  void anInterruptEndsTheWait() {
    Thread.currentThread().interrupt();
    Throwable failure = catchThrowable(() -> uploads.together(() -> write(3, 1)));

    assertThat(Thread.interrupted()).isTrue();
    assertThat(failure).hasMessageContaining("cancelled");
    assertWritten(0);
  }

  @Test
  void streamsALargeFile() throws IOException {
    byte[] content = new byte[5 << 20];
    new Random(1).nextBytes(content);

    try (OutputStream out = uploads.create("large")) {
      for (int offset = 0; offset < content.length; offset += 1 << 20) {
        out.write(content, offset, 1 << 20);
      }
    }

    assertThat(store.readAll("large")).isEqualTo(content);
  }
}
