package dev.thaw.internal.read.index;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.spill.Records;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntList;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;

/**
 * Returns sorted records unchanged, after reading in parallel the blocks in which they will be
 * looked up. The blocks are then in the operating system's cache, so the look-ups do not each wait
 * for the disk.
 */
final class ReadAhead extends Records {
  static final int NO_BLOCK = -1;

  private static final int WINDOW_BYTES = 1 << 17;
  private static final int THREADS = 8;
  // Fewer reads are not worth waking the threads.
  private static final int MIN_BLOCKS = 4 * THREADS;
  private static final ExecutorService READERS = readers();

  interface BlockSearch {
    /** Searches from block {@code from} on. Returns {@link #NO_BLOCK} if none is needed. */
    int blockOf(Records record, int from);
  }

  private final Records source;
  private final BlockSearch search;
  private final IntConsumer readBlock;
  private final ByteBuilder window = new ByteBuilder();
  private boolean sourceEnded;
  private int lastBlock = NO_BLOCK;
  private int nextRecord;

  /** {@code readBlock} is called from several threads. */
  ReadAhead(Records source, BlockSearch search, IntConsumer readBlock) {
    this.source = source;
    this.search = search;
    this.readBlock = readBlock;
  }

  @Override
  public boolean next() {
    if (nextRecord == window.length()) {
      IntArrayList blocks = fillWindow();
      readTogether(blocks);
      if (window.length() == 0) {
        return false;
      }
    }
    nextRecord = pointAtStored(window.array(), nextRecord);
    return true;
  }

  /** Returns the blocks worth reading for the new records. */
  private IntArrayList fillWindow() {
    IntArrayList blocks = new IntArrayList();
    window.truncate(0);
    nextRecord = 0;
    while (window.length() < WINDOW_BYTES && advanceSource()) {
      source.storeIn(window);
      int block = search.blockOf(source, lastBlock);
      // The operating system reads consecutive blocks ahead by itself.
      if (block > lastBlock + 1) {
        blocks.add(block);
      }
      lastBlock = Math.max(lastBlock, block);
    }
    return blocks;
  }

  private boolean advanceSource() {
    sourceEnded = sourceEnded || !source.next();
    return !sourceEnded;
  }

  private void readTogether(IntArrayList blocks) {
    if (blocks.size() < MIN_BLOCKS) {
      return;
    }
    List<Callable<Object>> shares = new ArrayList<>();
    for (int i = 0; i < THREADS; i++) {
      IntList share =
          blocks.subList(blocks.size() * i / THREADS, blocks.size() * (i + 1) / THREADS);
      shares.add(Executors.callable(() -> share.forEach(readBlock)));
    }
    try {
      // A read that fails is left for the look-up to repeat and report.
      READERS.invokeAll(shares);
    } catch (InterruptedException e) {
      // The cancelled reads may close the file, as the caller's own next read would.
      Thread.currentThread().interrupt();
    }
  }

  /** Idle threads end, so that they do not keep a finished job's classes loaded. */
  private static ExecutorService readers() {
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            task -> {
              Thread thread = new Thread(null, task, "thaw-read-ahead", 0, false);
              thread.setDaemon(true);
              // Other jobs may keep the thread busy long after the one that started it has ended.
              thread.setContextClassLoader(null);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }
}
