package dev.thaw.testing;

import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.internal.storage.RemoteFile;
import dev.thaw.internal.storage.Request;
import dev.thaw.io.FileStatus;
import dev.thaw.io.InputFile;
import dev.thaw.io.Storage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RunnableFuture;
import java.util.function.IntConsumer;
import java.util.function.Predicate;

/**
 * An object store in memory that counts requests, and round trips in sequence. Everything runs on
 * the caller's thread, against a clock that each request advances by one: a request that is made
 * beside the caller advances its own copy, which the caller catches up with when it waits.
 */
@SuppressWarnings("serial")
public final class CountingStore implements Storage {
  /** What some work cost. */
  public record Cost(List<String> requests, long roundTrips, long bytesRead) {}

  private final Map<String, byte[]> files = new ConcurrentHashMap<>();
  private final List<String> requests = new ArrayList<>();
  private ExecutorService executor = new Clocked();
  private volatile Predicate<String> failing = request -> false;
  private volatile IntConsumer delay = bytes -> {};
  private long now;
  private long bytesRead;

  public Cost costOf(Runnable work) {
    // Later than anything that earlier work left running.
    now += 1_000_000;
    long start = now;
    synchronized (this) {
      requests.clear();
      bytesRead = 0;
    }
    work.run();
    synchronized (this) {
      return new Cost(List.copyOf(requests), now - start, bytesRead);
    }
  }

  /** With another executor, or null for none, round trips are not counted. */
  public void runOn(ExecutorService other) {
    executor = other;
  }

  /** Fails the requests, such as {@code PUT store://a}, that pass a test. */
  public void fail(Predicate<String> test) {
    failing = test;
  }

  /** Makes each request wait, for a time that may depend on the bytes that it moves. */
  public void delay(IntConsumer wait) {
    delay = wait;
  }

  public Set<String> locations() {
    return Set.copyOf(files.keySet());
  }

  private void request(String method, String location, int bytes) {
    delay.accept(bytes);
    count(method, location, method.equals("GET") ? bytes : 0);
  }

  private synchronized void count(String method, String location, int bytes) {
    now++;
    bytesRead += bytes;
    requests.add(method + " " + location);
    if (failing.test(method + " " + location)) {
      throw new StorageException(method, location, new IOException("injected"));
    }
  }

  @Override
  public ExecutorService executorFor(String location) {
    return executor;
  }

  @Override
  public InputFile open(String location) {
    byte[] content = files.get(location);
    int tail = content == null ? 0 : Math.min(content.length, RemoteFile.TAIL_BYTES);
    request("GET", location, tail);
    if (content == null) {
      throw new MissingFileException(location, null);
    }
    RemoteFile.Source source =
        (position, target, offset, length) -> {
          request("GET", location, length);
          System.arraycopy(content, (int) position, target, offset, length);
        };
    byte[] end = Arrays.copyOfRange(content, content.length - tail, content.length);
    return new RemoteFile(location, content.length, () -> source, end);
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
    request("PUT", location, content.length);
    files.put(location, content);
  }

  @Override
  public void delete(String location) {
    request("DELETE", location, 0);
    files.remove(location);
  }

  @Override
  public FileStatus status(String location) {
    request("HEAD", location, 0);
    byte[] content = files.get(location);
    return content == null ? null : new FileStatus(location, false, content.length, Instant.EPOCH);
  }

  @Override
  public List<FileStatus> list(String folder) {
    request("LIST", folder, 0);
    return List.of();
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

  private final class Clocked extends SameThread {
    // When each of the threads that it stands for is free again.
    private final PriorityQueue<Long> free =
        new PriorityQueue<>(Collections.nCopies(Request.AT_ONCE, 0L));

    @Override
    public void execute(Runnable request) {
      request.run();
    }

    @Override
    protected <T> RunnableFuture<T> newTaskFor(Callable<T> call) {
      return new FutureTask<>(call) {
        private long end = -1;

        @Override
        public void run() {
          if (end < 0) {
            long caller = now;
            now = Math.max(now, free.remove());
            super.run();
            end = now;
            free.add(end);
            now = caller;
          }
        }

        @Override
        public T get() throws InterruptedException, ExecutionException {
          now = Math.max(now, end);
          return super.get();
        }
      };
    }
  }
}
