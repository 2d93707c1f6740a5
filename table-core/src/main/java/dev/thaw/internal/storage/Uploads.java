package dev.thaw.internal.storage;

import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One thread's view of a storage, in which the small files written {@link #together} are uploaded
 * side by side. At any other time a file is durable once it is closed, as usual. Every other call
 * first waits for the uploads.
 */
@SuppressWarnings("serial")
public final class Uploads implements Storage {
  private static final int SMALL_FILE_BYTES = 4 << 20;
  private static final long MAX_RUNNING_BYTES = 16 << 20;

  private record Running(Request<?> request, int bytes, boolean remote) {}

  private final Storage storage;
  private final BiConsumer<String, byte[]> onWritten;
  private final Queue<Running> running = new ArrayDeque<>();
  private long runningBytes;
  private boolean sideBySide;

  public Uploads(Storage storage) {
    this(storage, (location, content) -> {});
  }

  /** {@code onWritten} is given small remote files once they are durable, on any thread. */
  public Uploads(Storage storage, BiConsumer<String, byte[]> onWritten) {
    this.storage = storage;
    this.onWritten = onWritten;
  }

  /**
   * Runs work that writes files. If this returns, they are all durable; a nested call leaves that
   * to the outermost. If it fails, no upload is still running that could bring back a file which
   * the caller deletes, except a remote one if the thread was interrupted.
   */
  public <T> T together(Supplier<T> work) {
    if (sideBySide) {
      return work.get();
    }
    sideBySide = true;
    try {
      T result = work.get();
      await();
      return result;
    } catch (RuntimeException e) {
      running.forEach(Uploads::settle);
      throw e;
    } finally {
      running.forEach(upload -> upload.request().cancel());
      running.clear();
      runningBytes = 0;
      sideBySide = false;
    }
  }

  /** A local write is short, so even an interrupted thread waits for it. */
  private static void settle(Running upload) {
    boolean interrupted = false;
    do {
      interrupted |= !upload.remote() && Thread.interrupted();
      try {
        upload.request().await();
      } catch (RuntimeException alsoFailed) {
        // The first failure is the one to report.
      }
    } while (!upload.remote() && Thread.currentThread().isInterrupted());
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private void await() {
    while (!running.isEmpty()) {
      awaitOldest();
    }
  }

  /** A failed upload stays in the queue, so that it is reported again if a caller ignores it. */
  private void awaitOldest() {
    running.element().request().await();
    runningBytes -= running.remove().bytes();
  }

  @Override
  public void write(String location, byte[] content) {
    ExecutorService executor = storage.writeExecutorFor(location);
    if (sideBySide && executor != null) {
      while (running.size() == Request.AT_ONCE
          || (!running.isEmpty() && runningBytes + content.length > MAX_RUNNING_BYTES)) {
        awaitOldest();
      }
      Request<?> upload = Request.start(executor, location, () -> upload(location, content));
      running.add(new Running(upload, content.length, isRemote(location)));
      runningBytes += content.length;
    } else {
      upload(location, content);
    }
  }

  private String upload(String location, byte[] content) {
    storage.write(location, content);
    if (isRemote(location)) {
      onWritten.accept(location, content);
    }
    return location;
  }

  @Override
  public OutputStream create(String location) {
    return isRemote(location) || (sideBySide && storage.writeExecutorFor(location) != null)
        ? new NewFile(location)
        : storage.create(location);
  }

  private boolean isRemote(String location) {
    return storage.executorFor(location) != null;
  }

  /** Holds a small file until it is closed, and streams a larger one. */
  private final class NewFile extends OutputStream {
    private final String location;
    private OutputStream out;
    private @Nullable ByteArrayOutputStream held;

    NewFile(String location) {
      this.location = location;
      this.held = new ByteArrayOutputStream();
      this.out = held;
    }

    @Override
    public void write(int value) throws IOException {
      write(new byte[] {(byte) value}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      ByteArrayOutputStream start = held;
      if (start != null && length > SMALL_FILE_BYTES - start.size()) {
        held = null;
        out = storage.create(location);
        start.writeTo(out);
      }
      out.write(bytes, offset, length);
    }

    @Override
    public void close() throws IOException {
      ByteArrayOutputStream whole = held;
      held = null;
      out.close();
      if (whole != null) {
        Uploads.this.write(location, whole.toByteArray());
      }
    }
  }

  /** The underlying storage, once the files written so far are durable. */
  public Storage settled() {
    await();
    return storage;
  }

  @Override
  public InputFile open(String location) {
    return settled().open(location);
  }

  @Override
  public void delete(String location) {
    settled().delete(location);
  }

  @Override
  public @Nullable FileStatus status(String location) {
    return settled().status(location);
  }

  @Override
  public List<FileStatus> list(String folder) {
    return settled().list(folder);
  }

  @Override
  public void createFolder(String folder) {
    settled().createFolder(folder);
  }

  @Override
  public void deleteFolder(String folder) {
    settled().deleteFolder(folder);
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    return settled().createIfAbsent(location, content);
  }

  @Override
  public void replace(String location, byte[] content) {
    settled().replace(location, content);
  }
}
