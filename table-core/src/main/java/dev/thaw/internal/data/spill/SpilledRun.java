package dev.thaw.internal.data.spill;

import dev.thaw.internal.data.encoding.ByteBuilder;
import java.nio.file.Path;

/** Sorted records in a {@link SpillFile}. */
final class SpilledRun extends Records implements AutoCloseable {
  private static final int BLOCK_BYTES = 1 << 16;

  private final SpillFile file;
  private final ByteBuilder block = new ByteBuilder();
  private int nextBlock;
  private int nextRecord;

  SpilledRun(Records records, Path folder) {
    file = new SpillFile(folder);
    try {
      write(records);
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  private void write(Records records) {
    ByteBuilder pending = new ByteBuilder();
    for (boolean more = records.next(); more; ) {
      records.storeIn(pending);
      more = records.next();
      if (!more || pending.length() >= BLOCK_BYTES) {
        file.append(pending);
      }
    }
  }

  @Override
  public boolean next() {
    if (nextRecord == block.length()) {
      if (nextBlock == file.blockCount()) {
        return false;
      }
      file.read(nextBlock++, block);
      nextRecord = 0;
    }
    nextRecord = pointAtStored(block.array(), nextRecord);
    return true;
  }

  @Override
  public void close() {
    file.close();
  }
}
