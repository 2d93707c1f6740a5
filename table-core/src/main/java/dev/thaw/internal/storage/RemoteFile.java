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

/** A file in an object store. Nearby reads share a request, and a failed request is retried. */
public final class RemoteFile implements InputFile {
  /** A file's end is fetched in one request: its footer and indexes, or all of a small file. */
  public static final int TAIL_BYTES = 1 << 20;

  private static final int BUFFERED_BYTES = 16 << 20;
  private static final int MAX_FETCH_BYTES = 4 << 20;
  private static final int MAX_GAP_BYTES = 256 << 10;

  /** Fetches ranges of an open file from the store. */
  public interface Source extends Closeable {
    /** Reads a range with one request. It is called again after a failure. */
    void fetch(long position, byte[] target, int offset, int length) throws IOException;
  }

  /** A part of the file, of which up to {@code maxFetch} bytes are buffered at a time. */
  private static final class Span {
    final long start;
    final long end;
    final int maxFetch;
    long bufferStart;
    byte[] buffer = {};

    Span(long start, long end, long maxFetch) {
      this.start = start;
      this.end = end;
      this.maxFetch = (int) maxFetch;
    }

    boolean covers(long position, int count) {
      return position >= start && position + count <= end;
    }
  }

  private final String location;
  private final long length;
  private final Source source;
  private final Span tail;
  private final Span anywhere;
  private List<Span> expected = List.of();

  /** {@code end} is the file's last {@link #TAIL_BYTES} if they are already fetched, else empty. */
  public RemoteFile(String location, long length, Source source, byte[] end) {
    this.location = location;
    this.length = length;
    this.source = source;
    this.anywhere = new Span(0, length, TAIL_BYTES);
    this.tail = new Span(Math.max(0, length - TAIL_BYTES), length, TAIL_BYTES);
    tail.bufferStart = length - end.length;
    tail.buffer = end;
  }

  @Override
  public String location() {
    return location;
  }

  @Override
  public long length() {
    return length;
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
      long end = Math.min(range.end(), length);
      if (range.start() < 0 || end <= range.start()) {
        continue;
      } else if (end - range.start() > share) {
        spans.add(new Span(range.start(), end, share));
        joined = null;
        continue;
      }
      long start = range.start();
      if (joined != null && start - joined.end <= Math.min(MAX_GAP_BYTES, share)) {
        start = joined.start;
        end = Math.max(end, joined.end);
        spans.remove(spans.size() - 1);
      }
      joined = new Span(start, end, end - start);
      spans.add(joined);
    }
    expected = spans;
  }

  @Override
  public void read(long position, byte[] target, int offset, int count) {
    if (position < 0 || position > length - count) {
      throw new CorruptFileException(location, "it ends before offset " + (position + count));
    }
    Span span =
        tail.covers(position, count)
            ? tail
            : expected.stream()
                .filter(candidate -> candidate.covers(position, count))
                .findFirst()
                .orElse(anywhere);
    int done = copyBuffered(span, position, target, offset, count);
    if (done == count) {
      return;
    } else if (count - done >= span.maxFetch) {
      fetch(position + done, target, offset + done, count - done);
      return;
    }
    long from = span.end - span.start <= span.maxFetch ? span.start : position + done;
    byte[] bytes = new byte[(int) Math.min(span.maxFetch, span.end - from)];
    fetch(from, bytes, 0, bytes.length);
    span.bufferStart = from;
    span.buffer = bytes;
    copyBuffered(span, position + done, target, offset + done, count - done);
  }

  private static int copyBuffered(Span span, long position, byte[] target, int offset, int count) {
    long skipped = position - span.bufferStart;
    if (skipped < 0 || skipped >= span.buffer.length) {
      return 0;
    }
    int copied = (int) Math.min(count, span.buffer.length - skipped);
    System.arraycopy(span.buffer, (int) skipped, target, offset, copied);
    return copied;
  }

  private void fetch(long position, byte[] target, int offset, int count) {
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
    }
  }

  @Override
  public void close() {
    StorageCalls.run("close", location, source::close);
  }
}
