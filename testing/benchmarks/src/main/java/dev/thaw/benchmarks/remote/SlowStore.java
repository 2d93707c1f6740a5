package dev.thaw.benchmarks.remote;

import dev.thaw.error.MissingFileException;
import dev.thaw.internal.storage.RemoteFile;
import dev.thaw.internal.storage.Request;
import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** An object store in memory, which makes the requests that {@code thaw-s3} would. */
@SuppressWarnings("serial")
final class SlowStore implements Storage {
  private static final long LATENCY_MILLIS = 30;
  private static final long BYTES_PER_MILLI = 100_000;

  private final Map<String, byte[]> files = new ConcurrentHashMap<>();
  private final AtomicLong requests = new AtomicLong();
  private final boolean sideBySide;
  private volatile boolean slow;

  /** It answers at once until it is {@linkplain #slowDown slowed down}. */
  SlowStore(boolean sideBySide) {
    this.sideBySide = sideBySide;
  }

  void slowDown() {
    requests.set(0);
    slow = true;
  }

  long requests() {
    return requests.get();
  }

  /** Takes as long as a request that moves this many bytes. */
  void roundTrip(long bytes) {
    try {
      Thread.sleep(slow ? LATENCY_MILLIS + bytes / BYTES_PER_MILLI : 0);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  private void request(long bytes) {
    requests.incrementAndGet();
    roundTrip(bytes);
  }

  @Override
  public @Nullable ExecutorService executorFor(String location) {
    return sideBySide ? Request.sharedThreads() : null;
  }

  @Override
  public InputFile open(String location) {
    byte[] content = files.get(location);
    if (content == null) {
      throw new MissingFileException(location, null);
    }
    byte[] tail =
        Arrays.copyOfRange(
            content, Math.max(0, content.length - RemoteFile.TAIL_BYTES), content.length);
    request(tail.length);
    RemoteFile.Source source =
        (position, target, offset, length) -> {
          request(length);
          System.arraycopy(content, (int) position, target, offset, length);
        };
    return new RemoteFile(location, content.length, () -> source, tail);
  }

  @Override
  public OutputStream create(String location) {
    return new ByteArrayOutputStream() {
      @Override
      public void close() {
        replace(location, toByteArray());
      }
    };
  }

  @Override
  public void replace(String location, byte[] content) {
    request(content.length);
    files.put(location, content);
  }

  @Override
  public void delete(String location) {
    request(0);
    files.remove(location);
  }

  @Override
  public @Nullable FileStatus status(String location) {
    request(0);
    byte[] content = files.get(location);
    return content == null ? null : new FileStatus(location, false, content.length, Instant.EPOCH);
  }

  @Override
  public List<FileStatus> list(String folder) {
    throw new UnsupportedOperationException();
  }

  @Override
  public void createFolder(String folder) {}

  @Override
  public void deleteFolder(String folder) {
    throw new UnsupportedOperationException();
  }

  @Override
  public boolean createIfAbsent(String location, byte[] content) {
    throw new UnsupportedOperationException();
  }
}
