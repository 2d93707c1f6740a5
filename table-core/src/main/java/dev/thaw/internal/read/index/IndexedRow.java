package dev.thaw.internal.read.index;

import dev.thaw.internal.data.encoding.RowBlock;

/** A row of an index: its position, key and columns. It is valid only until the visitor returns. */
public final class IndexedRow {
  int position;
  // The key, in the bytes of KeyCodec, and directly after it the row, in those of RowCodec.
  byte[] bytes = {};
  int keyStart;
  int rowStart;
  int end;

  public int position() {
    return position;
  }

  /** Adds the stored columns to a block. */
  public void addTo(RowBlock rows) {
    rows.add(bytes, rowStart, end - rowStart);
  }

  int keyHash() {
    return KeyList.hashOf(bytes, keyStart, rowStart);
  }
}
