package dev.thaw.internal.operation.lookup;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.encoding.ByteReader;
import dev.thaw.internal.data.encoding.KeyCodec;
import dev.thaw.internal.data.encoding.KeyMap;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * What earlier probes found in the current snapshot, for keys with at most one row. A join mostly
 * asks for the same keys again, and this saves each a read from disk. It starts afresh when full.
 */
final class RecentAnswers {
  private static final long NO_ROW = -1;
  // Small enough that the collector treats a page as an ordinary object.
  private static final int PAGE_BYTES = 1 << 18;

  private final long memoryBytes;
  private final KeyCodec.Encoder probe;
  private final ByteBuilder key = new ByteBuilder();
  private final ByteBuilder row = new ByteBuilder();
  // Each row follows its length. A key's value is the row's page, and then its offset.
  private final List<byte[]> pages = new ArrayList<>();
  private KeyMap answers = new KeyMap();
  private int pageEnd = PAGE_BYTES;

  /** The key of each probe is the encoder's first row. */
  RecentAnswers(KeyCodec.Encoder probe, long memoryBytes) {
    this.probe = probe;
    this.memoryBytes = memoryBytes;
  }

  /** Adds the probe's row, if it has one. Returns false if the answer is not known. */
  boolean answer(Matches matches) {
    int entry = answers.find(probe.keyOf(0, key));
    long at = entry < 0 ? NO_ROW : answers.value(entry);
    if (at != NO_ROW) {
      byte[] page = pages.get((int) (at >> Integer.SIZE));
      matches.add(page, (int) at + Integer.BYTES, ByteReader.intAt(page, (int) at));
    }
    return entry >= 0;
  }

  /** Keeps the matches of the probe that {@link #answer} did not know. */
  void keep(Matches matches) {
    if (matches.count() > 1) {
      return;
    } else if (answers.retainedBytes() + answers.growthFor(1) + (pages.size() + 1L) * PAGE_BYTES
        > memoryBytes) {
      clear();
    }
    if (matches.count() == 0) {
      answers.add(key, NO_ROW);
      return;
    }
    row.truncate(0);
    matches.copyFirstRow(row);
    int length = row.length();
    if (Integer.BYTES + length <= PAGE_BYTES) {
      if (pageEnd + Integer.BYTES + length > PAGE_BYTES) {
        pages.add(new byte[PAGE_BYTES]);
        pageEnd = 0;
      }
      answers.add(key, (pages.size() - 1L) << Integer.SIZE | pageEnd);
      ByteBuffer.wrap(pages.get(pages.size() - 1))
          .putInt(pageEnd, length)
          .put(pageEnd + Integer.BYTES, row.array(), 0, length);
      pageEnd += Integer.BYTES + length;
    }
  }

  void clear() {
    answers = new KeyMap();
    pages.clear();
    pageEnd = PAGE_BYTES;
  }
}
