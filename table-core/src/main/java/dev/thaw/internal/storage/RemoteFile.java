package dev.thaw.internal.storage;

import dev.thaw.error.CorruptFileException;
import dev.thaw.error.MissingFileException;
import dev.thaw.error.StorageException;
import dev.thaw.internal.base.retry.Retries;
import dev.thaw.io.InputFile;
import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * A file for which a request costs far more than its bytes. Reads that lie close together share a
 * request, and one that fails is repeated.
 */
public final class RemoteFile implements InputFile {
  /** The end of a file is fetched at once: its footer and indexes, or all of a small one. */
  public static final int TAIL_BYTES = 1 << 20;

  private static final int HELD_BYTES = 16 << 20;
  private static final int MAX_STEP_BYTES = 4 << 20;
  private static final int MAX_GAP_BYTES = 256 << 10;

  /** The store's side of an open file. */
  public interface Source extends Closeable {
    /**
     * Fills {@code length} bytes of {@code target} with one request. It is called again after a
     * failure.
     */
    void fetch(long position, byte[] target, int offset, int length) throws IOException;
  }

  /** A part of the file, of which up to {@code step} bytes are fetched and held at a time. */
  private static final class Span {
    final long start;
    final long end;
    final int step;
    long heldFrom;
    byte[] held = {};

    Span(long start, long end, long step) {
      this.start = start;
      this.end = end;
      this.step = (int) step;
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

  /**
   * {@code end} is the file's last {@link #TAIL_BYTES}, if opening it has fetched those, or empty.
   */
  public RemoteFile(String location, long length, Source source, byte[] end) {
    this.location = location;
    this.length = length;
    this.source = source;
    this.anywhere = new Span(0, length, TAIL_BYTES);
    this.tail = new Span(Math.max(0, length - TAIL_BYTES), length, TAIL_BYTES);
    tail.heldFrom = length - end.length;
    tail.held = end;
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
   * Each range has an equal share of memory. Neighbours within their shares are joined; a longer
   * one is read in steps.
   */
  @Override
  public void expect(List<Range> ranges) {
    long share = Math.min(MAX_STEP_BYTES, HELD_BYTES / Math.max(1, ranges.size()));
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
    int done = copyHeld(span, position, target, offset, count);
    if (done == count) {
      return;
    } else if (count - done >= span.step) {
      fetch(position + done, target, offset + done, count - done);
      return;
    }
    long from = span.end - span.start <= span.step ? span.start : position + done;
    byte[] bytes = new byte[(int) Math.min(span.step, span.end - from)];
    fetch(from, bytes, 0, bytes.length);
    span.heldFrom = from;
    span.held = bytes;
    copyHeld(span, position + done, target, offset + done, count - done);
  }

  private static int copyHeld(Span span, long position, byte[] target, int offset, int count) {
    long skipped = position - span.heldFrom;
    if (skipped < 0 || skipped >= span.held.length) {
      return 0;
    }
    int copied = (int) Math.min(count, span.held.length - skipped);
    System.arraycopy(span.held, (int) skipped, target, offset, copied);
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
    try {
      source.close();
    } catch (IOException e) {
      throw new StorageException("close", location, e);
    }
  }
}
