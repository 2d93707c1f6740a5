package dev.thaw.internal.format.parquet.read;

import dev.thaw.internal.data.vector.Vector;
import dev.thaw.internal.format.parquet.encoding.RleDecoder;
import dev.thaw.internal.format.parquet.encoding.ValueDecoder;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A page being read. Its values are not decoded or skipped until one of them is needed. */
final class DataPage {
  private final StoredColumn column;
  private final RleDecoder repetitions;
  private final RleDecoder definitions;
  private final Supplier<ValueDecoder> openValues;
  private final int entryCount;
  private final int rowCount;
  private final boolean startsRow;
  private @Nullable ValueDecoder values;
  private int valuesToSkip;
  private int entriesLeft;

  DataPage(
      StoredColumn column,
      int entryCount,
      RleDecoder repetitions,
      RleDecoder definitions,
      Supplier<ValueDecoder> openValues) {
    this.column = column;
    this.entryCount = entryCount;
    this.entriesLeft = entryCount;
    this.repetitions = repetitions;
    this.definitions = definitions;
    this.openValues = openValues;
    rowCount =
        column.isRepeated() ? repetitions.duplicate().skipCounting(entryCount, 0) : entryCount;
    startsRow = !column.isRepeated() || repetitions.duplicate().skipCounting(1, 0) == 1;
  }

  /** How many rows start in this page. */
  int rowCount() {
    return rowCount;
  }

  boolean startsRow() {
    return startsRow;
  }

  int entriesLeft() {
    return entriesLeft;
  }

  /** The caller must consume these before it reads or skips the entries. */
  RleDecoder repetitions() {
    return repetitions;
  }

  long entriesPerRow() {
    return (entryCount - 1L) / Math.max(1, rowCount) + 1;
  }

  int expectedWidth() {
    return values().expectedWidth();
  }

  void skip(int entries) {
    valuesToSkip += definitions.skipCounting(entries, column.maxDefinition());
    entriesLeft -= entries;
  }

  /** Appends definition levels and, if there is a target, the non-null values. */
  void read(int entries, Levels levels, @Nullable Vector target) {
    int count = levels.readDefinitions(definitions, entries);
    entriesLeft -= entries;
    if (target != null && count > 0) {
      ValueDecoder decoder = values();
      decoder.skip(valuesToSkip);
      valuesToSkip = 0;
      decoder.read(target, count);
    }
  }

  private ValueDecoder values() {
    if (values == null) {
      values = openValues.get();
    }
    return values;
  }
}
