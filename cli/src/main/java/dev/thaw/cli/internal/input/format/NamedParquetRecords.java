package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.cli.internal.input.value.TypedValue;
import dev.thaw.cli.internal.output.JsonValues;
import dev.thaw.cli.internal.output.TableRows;
import dev.thaw.error.InvalidInputException;
import dev.thaw.internal.data.vector.Cursor;
import dev.thaw.internal.format.parquet.read.ForeignParquetFile;
import dev.thaw.io.Storage;
import dev.thaw.row.Row;
import dev.thaw.schema.Field;
import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The rows of a Parquet file. A value that is not nested is a {@link TypedValue}. */
public final class NamedParquetRecords implements NamedRecords {
  private final ListedFile file;
  private final ForeignParquetFile parquet;
  private final List<Field> columns;
  private final Cursor<List<Row>> batches;
  private Iterator<Row> batch = Collections.emptyIterator();
  private long rowNumber;

  public NamedParquetRecords(ListedFile file) {
    this.file = file;
    this.parquet = ForeignParquetFile.open(Storage.local().open(file.path().getPath()));
    this.columns = parquet.columns().fields();
    try {
      this.batches = parquet.read();
    } catch (RuntimeException e) {
      parquet.close();
      throw e;
    }
  }

  @Override
  public List<String> names() {
    return parquet.columns().names();
  }

  public long rowCount() {
    return parquet.rowCount();
  }

  /**
   * The columns' types, with nanoseconds only where a value has some, since few engines read those.
   * Finding that out takes a pass over the file.
   */
  public Map<String, Type> types() {
    boolean[] hasNanos = new boolean[columns.size()];
    if (!inMicros(parquet.columns()).equals(parquet.columns())) {
      parquet
          .read()
          .drain(
              rows -> {
                for (Row row : rows) {
                  for (int i = 0; i < hasNanos.length; i++) {
                    hasNanos[i] |= hasNanos(row.get(i));
                  }
                }
              });
    }
    Map<String, Type> types = new HashMap<>();
    for (int i = 0; i < hasNanos.length; i++) {
      Field column = columns.get(i);
      types.put(column.name(), hasNanos[i] ? column.type() : inMicros(column.type()));
    }
    return types;
  }

  /** The same type without nanoseconds, at any depth. */
  public static Type inMicros(Type type) {
    return switch (type.kind()) {
      case TIMESTAMP_NS -> Types.TIMESTAMP;
      case TIMESTAMPTZ_NS -> Types.TIMESTAMPTZ;
      default ->
          type.withFields(
              type.fields().stream().map(part -> part.withType(inMicros(part.type()))).toList());
    };
  }

  private static boolean hasNanos(@Nullable Object value) {
    if (value instanceof Row row) {
      return IntStream.range(0, row.size()).anyMatch(i -> hasNanos(row.get(i)));
    } else if (value instanceof Map<?, ?> map) {
      return hasNanos(map.keySet()) || hasNanos(map.values());
    } else if (value instanceof Collection<?> elements) {
      return elements.stream().anyMatch(NamedParquetRecords::hasNanos);
    }
    return (value instanceof Instant || value instanceof LocalDateTime)
        && ((TemporalAccessor) value).get(ChronoField.NANO_OF_SECOND) % 1000 != 0;
  }

  @Override
  public @Nullable ObjectNode next() {
    if (!batch.hasNext()) {
      List<Row> rows = batches.next();
      if (rows == null) {
        return null;
      }
      batch = rows.iterator();
    }
    Row row = batch.next();
    rowNumber++;
    ObjectNode record = JsonValues.object();
    for (int i = 0; i < columns.size(); i++) {
      Field column = columns.get(i);
      record.set(column.name(), TableRows.toJson(column.type(), row.get(i), TypedValue::node));
    }
    return record;
  }

  @Override
  public long line() {
    return rowNumber;
  }

  @Override
  public InvalidInputException problem(BadValue problem) {
    return file.problem("row " + rowNumber, problem.column(), problem.problem());
  }

  @Override
  public double done() {
    return (double) rowNumber / parquet.rowCount();
  }

  @Override
  public void close() {
    try (parquet) {
      batches.close();
    }
  }
}
