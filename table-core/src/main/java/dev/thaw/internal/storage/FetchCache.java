package dev.thaw.internal.storage;

import dev.thaw.io.Storage;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The parts of remote files that were requested ahead or read recently, under one memory budget.
 * Parts that wait for their reader may take three quarters of it. The rest of it keeps parts that
 * were read, since a join reads a small file more than once.
 */
final class FetchCache {
  /** A sixteenth of the heap, within limits. */
  static final FetchCache SHARED =
      new FetchCache(
          Math.max(32 << 20, Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 16)));

  private static final int ENTRY_BYTES = 512;
  // A reader that takes longer to come is gone, or is not held up by storage.
  private static final long MAX_WAIT_NANOS = TimeUnit.SECONDS.toNanos(5);

  /** Readers with different owners share nothing, since they may have different credentials. */
  record Key(Object owner, String location, long start, long end) {}

  /**
   * Some bytes of a file.
   *
   * @param sources how to fetch more of the file, if its storage has said
   */
  record Part(byte[] bytes, long fileLength, @Nullable Supplier<RemoteFile.Source> sources) {}

  private record Entry(Request<Part> request, long bytes, long sinceNanos) {}

  private final long budget;
  private final Map<Key, Entry> waiting = new LinkedHashMap<>();
  private final Map<Key, Entry> used = new LinkedHashMap<>(16, 0.75f, true);
  private long waitingBytes;
  private long usedBytes;

  FetchCache(long budget) {
    this.budget = budget;
  }

  /** How far ahead one reader may ask. */
  long windowBytes() {
    return Math.min(budget / 4, 32 << 20);
  }

  synchronized long heldBytes() {
    return waitingBytes + usedBytes;
  }

  /** Requests a part of about this size, unless it is known. Returns false if there is no room. */
  boolean start(Storage storage, Key key, long size, Supplier<Part> fetch) {
    long bytes = size + ENTRY_BYTES;
    synchronized (this) {
      if (find(key) != null) {
        return true;
      } else if (!reserve(bytes)) {
        return false;
      }
    }
    // Outside the lock, since an executor may make the call on this thread.
    Request<Part> request = null;
    try {
      request = Request.start(storage, key.location(), fetch);
      return true;
    } finally {
      synchronized (this) {
        if (request != null && find(key) == null) {
          waiting.put(key, new Entry(request, bytes, System.nanoTime()));
        } else {
          waitingBytes -= bytes;
        }
      }
    }
  }

  private boolean reserve(long bytes) {
    Iterator<Entry> oldest = waiting.values().iterator();
    while (waitingBytes + bytes > budget / 4 * 3) {
      Entry entry = oldest.hasNext() ? oldest.next() : null;
      if (entry == null || System.nanoTime() - entry.sinceNanos() < MAX_WAIT_NANOS) {
        return false;
      }
      oldest.remove();
      entry.request().cancel();
      waitingBytes -= entry.bytes();
    }
    waitingBytes += bytes;
    evictUsed();
    return true;
  }

  /** The part, which this thread fetches unless it is known or under way. */
  Part get(Key key, Supplier<Part> fetch) {
    Entry known = find(key);
    if (known != null) {
      try {
        Part part = known.request().await();
        keep(key, known.request(), part);
        return part;
      } catch (RuntimeException e) {
        if (Thread.currentThread().isInterrupted()) {
          throw e;
        }
        // The failure may be old, or another reader's cancellation. A lasting one recurs below.
        remove(key);
      }
    }
    Part part = fetch.get();
    put(key, part);
    return part;
  }

  void put(Key key, Part part) {
    keep(key, Request.done(key.location(), part), part);
  }

  private synchronized @Nullable Entry find(Key key) {
    Entry entry = used.get(key);
    return entry != null ? entry : waiting.get(key);
  }

  private synchronized void keep(Key key, Request<Part> request, Part part) {
    remove(key);
    Entry entry = new Entry(request, (long) part.bytes().length + ENTRY_BYTES, 0);
    used.put(key, entry);
    usedBytes += entry.bytes();
    evictUsed();
  }

  private synchronized void remove(Key key) {
    Entry unread = waiting.remove(key);
    waitingBytes -= unread == null ? 0 : unread.bytes();
    Entry read = used.remove(key);
    usedBytes -= read == null ? 0 : read.bytes();
  }

  private void evictUsed() {
    Iterator<Entry> oldest = used.values().iterator();
    while (waitingBytes + usedBytes > budget && oldest.hasNext()) {
      usedBytes -= oldest.next().bytes();
      oldest.remove();
    }
  }
}
