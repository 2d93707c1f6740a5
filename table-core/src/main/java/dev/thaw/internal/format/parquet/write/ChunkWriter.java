package dev.thaw.internal.format.parquet.write;

import dev.thaw.internal.data.encoding.ByteBuilder;
import dev.thaw.internal.data.vector.BytesVector;
import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.BloomFilter;
import dev.thaw.internal.format.parquet.encoding.Physical;
import dev.thaw.internal.format.parquet.write.ChunkPages.WrittenChunk;
import org.jspecify.annotations.Nullable;

/** Splits one column of a row group into pages, always at row boundaries. */
final class ChunkWriter {
  private static final int HEAP_WHEN_EMPTY = 450;

  private final WrittenColumn column;
  private final ParquetSettings options;
  private final LevelBuffer repetitions;
  private final LevelBuffer definitions;
  private final PlainValues values;
  private final DictionaryEncoder dictionary;
  private final ChunkPages pages;
  private final @Nullable BloomBuilder bloom;
  private int pageRows;
  private int pageEntries;
  private long plainBytesInPages;

  ChunkWriter(
      WrittenColumn column, ParquetSettings options, @Nullable BloomSettings bloomSettings) {
    this.column = column;
    this.options = options;
    repetitions = new LevelBuffer(column.maxRepetition());
    definitions = new LevelBuffer(column.maxDefinition());
    values = new PlainValues(column);
    dictionary = new DictionaryEncoder(column, options.dictionaryBytes());
    pages = new ChunkPages(column, options.compression());
    bloom =
        bloomSettings == null || column.physical() == Physical.BOOLEAN
            ? null
            : new BloomBuilder(column, bloomSettings);
  }

  /** Writes rows of a top-level primitive column. */
  void writeFlat(Vector vector, int from, int to) {
    for (int start = from, end; start < to; start = end) {
      end = endOfFit(vector, start, start + Math.min(to - start, options.pageRows() - pageRows));
      if (vector.hasNulls()) {
        int before = values.count();
        values.addNonNull(vector, start, end);
        if (column.maxDefinition() == 0 && values.count() - before < end - start) {
          throw column.cannotStore("a null, though it is required");
        }
        definitions.addNullness(vector, start, end);
      } else {
        values.add(vector, start, end);
        definitions.addMax(end - start);
      }
      pageRows += end - start;
      pageEntries += end - start;
      if (isPageFull()) {
        endPage();
      }
    }
  }

  /** The end of the rows that fit in the page. At least one row is taken. */
  private int endOfFit(Vector vector, int start, int limit) {
    long room = options.pageBytes() - pageBytes();
    if (column.width() > 0) {
      return (int) Math.min(limit, start + room / column.width() + 1);
    }
    BytesVector bytes = (BytesVector) vector;
    int end = start;
    do {
      room -= Integer.BYTES + bytes.length(end++);
    } while (end < limit && room > 0);
    return end;
  }

  void writeNested(Vector vector, NestedEntries entries) {
    int[] slots = entries.slots();
    int unwritten = 0;
    for (int i = 0; i < slots.length; i++) {
      if (slots[i] != NestedEntries.NONE) {
        values.add(vector, slots[i], slots[i] + 1);
      }
      pageEntries++;
      boolean last = i + 1 == slots.length;
      if (last || entries.repetitions()[i + 1] == 0) {
        pageRows++;
        if (last || isPageFull()) {
          repetitions.add(entries.repetitions(), unwritten, i + 1);
          definitions.add(entries.definitions(), unwritten, i + 1);
          unwritten = i + 1;
        }
        if (isPageFull()) {
          endPage();
        }
      }
    }
  }

  /** Levels count too, or a page of nulls would never fill. */
  private long pageBytes() {
    return values.bytes().length() + (long) pageEntries - values.count();
  }

  private boolean isPageFull() {
    return pageRows >= options.pageRows() || pageBytes() >= options.pageBytes();
  }

  private void endPage() {
    ByteBuilder page = new ByteBuilder();
    repetitions.drainTo(page);
    definitions.drainTo(page);
    boolean usesDictionary = dictionary.encode(values, page);
    if (!usesDictionary) {
      values.writeTo(page);
      addToBloom();
    }
    pages.add(
        page,
        usesDictionary,
        pageRows,
        ValueStats.ofPage(column, values, pageEntries - values.count()));
    plainBytesInPages += pageBytes();
    values.clear();
    pageRows = 0;
    pageEntries = 0;
  }

  /** While every page uses the dictionary, that lists all values, and no filter is needed. */
  private void addToBloom() {
    if (bloom != null) {
      if (bloom.isEmpty()) {
        bloom.add(dictionary.entries().array(), dictionary.count());
      }
      bloom.add(values.bytes().array(), values.count());
    }
  }

  /** Whether more values would overfill the bloom filter. */
  boolean isBloomFull() {
    return bloom != null && bloom.isFull();
  }

  /** Assumes that the open page will compress as well as the earlier ones. */
  long estimatedLength() {
    double ratio =
        plainBytesInPages == 0 ? 1 : Math.min(1, (double) pages.size() / plainBytesInPages);
    return pages.size()
        + dictionary.entries().length()
        + (long) (ratio * pageBytes())
        + (bloom == null ? 0 : bloom.estimatedLength());
  }

  long heapBytes() {
    return HEAP_WHEN_EMPTY
        + repetitions.heapBytes()
        + definitions.heapBytes()
        + values.bytes().array().length
        + dictionary.heapBytes()
        + pages.heapBytes()
        + (bloom == null ? 0 : bloom.heapBytes());
  }

  WrittenChunk finish(FileOutput out) {
    if (pageRows > 0) {
      endPage();
    }
    return pages.writeTo(out, dictionary);
  }

  /** Call it once the chunk is finished. Returns null if the chunk gets no filter. */
  @Nullable BloomFilter finishBloom() {
    return bloom == null ? null : bloom.finish();
  }

  /** Complete once the chunk is finished. */
  ValueStats stats() {
    return pages.stats();
  }
}
