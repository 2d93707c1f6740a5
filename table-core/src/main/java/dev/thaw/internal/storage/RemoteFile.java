package dev.thaw.internal.storage;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.internal.base.retry.Retries;
import dev.thaw.internal.base.retry.StorageCalls;
import dev.thaw.io.InputFile;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A file in an object store. Nearby reads share a request, and a failed request is retried. If it
 * was opened through {@link ReadAhead}, the expected ranges are fetched side by side.
 */
public final class RemoteFile implements InputFile {
  /** A file's end is fetched in one request: its footer and indexes, or all of a small file. */
  public static final int TAIL_BYTES = 1 << 20;

  static final int BUFFERED_BYTES = 16 << 20;
  private static final int MAX_FETCH_BYTES = 4 << 20;
  private static final int MAX_GAP_BYTES = 256 << 10;

  /** Fetches ranges of a file from the store, for one thread at a time. */
  public interface Source extends Closeable {
    /** Reads a range with one request. It is called again after a failure. */
    void fetch(long position, byte[] target, int offset, int length) throws IOException;

    @Override
    default void close() throws IOException {}
  }

  /** Decides when and on which thread a range is fetched. */
  interface Parts {
    Parts ON_DEMAND = new Parts() {};

    default void start(Range range, Supplier<byte[]> fetch) {}

    default byte[] get(Range range, Supplier<byte[]> fetch) {
      return fetch.get();
    }
  }

  private final String location;
  private final long length;
  private final Supplier<Source> sources;
  private final byte[] tail;
  private final long tailStart;
  private final Parts parts;
  private final Span anywhere;
  private List<Span> expected = List.of();
  // At most one is kept between requests, since it may hold one of the store's connections.
  private @Nullable Source idle;
  private boolean closed;

  /** {@code tail} is the file's last bytes, as far as they are fetched already. */
  public RemoteFile(String location, long length, Supplier<Source> sources, byte[] tail) {
    this(location, length, sources, tail, Parts.ON_DEMAND);
  }

  RemoteFile(String location, long length, Supplier<Source> sources, byte[] tail, Parts parts) {
    this.location = location;
    this.length = length;
    this.sources = sources;
    this.tail = tail;
    this.tailStart = length - tail.length;
    this.parts = parts;
    this.anywhere = new Span(0, tailStart, TAIL_BYTES);
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public long length() {
    return length;
  }

  /** All that is needed to open the file again without a request. */
  FetchCache.Part end() {
    return new FetchCache.Part(tail, length, sources);
  }

  /**
   * Each range gets an equal part of the buffer memory. Adjacent ranges that fit are fetched
   * together, and a longer range is fetched in pieces.
   */
  @Override
  public void expect(List<Range> ranges) {
    long share = Math.min(MAX_FETCH_BYTES, BUFFERED_BYTES / Math.max(1, ranges.size()));
    List<Span> spans = new ArrayList<>();
    Span joined = null;
    for (Range range : ranges.stream().sorted(Comparator.comparingLong(Range::start)).toList()) {
      long end = Math.min(range.end(), tailStart);
      if (range.start() < 0 || end <= range.start()) {
        continue;
      } else if (end - range.start() > share) {
        spans.add(new Span(range.start(), end, share));
        joined = null;
        continue;
      }
      long start = range.start();
      if (joined != null
          && start - joined.end <= Math.min(MAX_GAP_BYTES, share)
          && end - joined.start <= MAX_FETCH_BYTES) {
        start = joined.start;
        end = Math.max(end, joined.end);
        spans.remove(spans.size() - 1);
      }
      joined = new Span(start, end, end - start);
      spans.add(joined);
    }
    expected = spans;
    spans.forEach(span -> span.startPieceAt(span.start));
  }

  @Override
  public void read(long position, byte[] target, int offset, int count) {
    if (position < 0 || position > length - count) {
      throw new CorruptFileException(location, "it ends before offset " + (position + count));
    }
    int beforeTail = (int) Math.max(0, Math.min(count, tailStart - position));
    for (int done = 0; done < beforeTail; ) {
      long at = position + done;
      Span span = expected.stream().filter(next -> next.holds(at)).findFirst().orElse(null);
      if (span == null && beforeTail - done >= TAIL_BYTES) {
        fetch(at, target, offset + done, beforeTail - done);
        break;
      }
      done += (span == null ? anywhere : span).copy(at, target, offset + done, beforeTail - done);
    }
    if (beforeTail < count) {
      int skipped = (int) (position + beforeTail - tailStart);
      System.arraycopy(tail, skipped, target, offset + beforeTail, count - beforeTail);
    }
  }

  /** A part of the file, of which one piece is buffered at a time. */
  private final class Span {
    final long start;
    final long end;
    private final long pieceBytes;
    private long bufferStart;
    private byte[] buffer = {};
    private long copied;

    Span(long start, long end, long pieceBytes) {
      this.start = start;
      this.end = end;
      this.pieceBytes = pieceBytes;
    }

    boolean holds(long position) {
      return position >= start && position < end;
    }

    /** The bounds do not depend on the reads, so that other readers can share the piece. */
    private Range pieceAt(long position) {
      long from = position - (position - start) % pieceBytes;
      return new Range(from, Math.min(end, from + pieceBytes));
    }

    void startPieceAt(long position) {
      Range piece = pieceAt(position);
      parts.start(piece, () -> fetch(piece));
    }

    /** Copies up to the end of the piece, and returns how many bytes that was. */
    int copy(long position, byte[] target, int offset, int most) {
      if (position < bufferStart || position >= bufferStart + buffer.length) {
        Range piece = pieceAt(position);
        buffer = parts.get(piece, () -> fetch(piece));
        bufferStart = piece.start();
        copied = 0;
      }
      int skipped = (int) (position - bufferStart);
      int count = Math.min(most, buffer.length - skipped);
      System.arraycopy(buffer, skipped, target, offset, count);
      // A reader that takes only a page here and there does not need the next piece.
      long enough = buffer.length / 4;
      if (copied <= enough && copied + count > enough && holds(bufferStart + buffer.length)) {
        startPieceAt(bufferStart + buffer.length);
      }
      copied += count;
      return count;
    }
  }

  private byte[] fetch(Range range) {
    byte[] bytes = new byte[(int) (range.end() - range.start())];
    fetch(range.start(), bytes, 0, bytes.length);
    return bytes;
  }

  /** May run on several threads at once, and after the file is closed. */
  private void fetch(long position, byte[] target, int offset, int count) {
    Source source = takeSource();
    try {
      Retries.OF_FILES.run(
          "read " + location,
          () -> {
            source.fetch(position, target, offset, count);
            return true;
          });
    } catch (FileNotFoundException | NoSuchFileException e) {
      throw new MissingFileException(location, e);
    } catch (IOException e) {
      throw new StorageException("read", location, e);
    } finally {
      if (!tryKeeping(source)) {
        StorageCalls.run("close", location, source::close);
      }
    }
  }

  private synchronized Source takeSource() {
    Source source = idle;
    idle = null;
    return source != null ? source : sources.get();
  }

  private synchronized boolean tryKeeping(Source source) {
    if (closed || idle != null) {
      return false;
    }
    idle = source;
    return true;
  }

  @Override
  public synchronized void close() {
    Source source = idle;
    idle = null;
    closed = true;
    if (source != null) {
      StorageCalls.run("close", location, source::close);
    }
  }
}
