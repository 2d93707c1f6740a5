package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.error.InvalidInputException;
import java.io.Closeable;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Reads the rows or changes of one file in order. Every failure names the file. */
public final class FileRowReader implements Closeable {
  /** The time of a row that has none. */
  public static final long NO_TIME = Long.MIN_VALUE;

  /** The records of a file. */
  interface Records extends Closeable {
    /** The line on which the last record starts. */
    long line();
  }

  /** Converts a format's records to rows. */
  interface Parser {
    /** Returns null at the end. After a {@link BadValue}, it continues with the next record. */
    @Nullable RowData next() throws IOException;

    default long time() {
      return NO_TIME;
    }

    default JsonNode values() {
      return MissingNode.getInstance();
    }
  }

  private final ListedFile file;
  private final Records records;
  private final Parser parser;
  private final boolean skipsBadRows;

  FileRowReader(ListedFile file, Records records, Parser parser, boolean skipsBadRows) {
    this.file = file;
    this.records = records;
    this.parser = parser;
    this.skipsBadRows = skipsBadRows;
  }

  /** Returns the next row, or null at the end of the file. */
  public @Nullable RowData next() {
    while (true) {
      try {
        return parser.next();
      } catch (BadValue e) {
        if (!skipsBadRows) {
          throw file.problem(line(), e.column(), e.problem());
        }
      } catch (IOException e) {
        throw failure(file, line(), e);
      }
    }
  }

  /** The line on which the last row starts, from 1. */
  public long line() {
    return records.line();
  }

  /** When the last change was made, in milliseconds since 1970, or {@link #NO_TIME}. */
  public long time() {
    return parser.time();
  }

  /** For a Debezium event, the last row's JSON with all its fields. */
  JsonNode values() {
    return parser.values();
  }

  /** Explains a failure while the record that starts on a line was read. */
  static InvalidInputException failure(ListedFile file, long line, IOException failure) {
    if (failure instanceof JsonProcessingException syntax) {
      // Drop Jackson's own position, and its advice on parser settings.
      String cause =
          syntax.getOriginalMessage().replaceFirst("(?s)( \\(start marker|: enable `).*", "");
      return file.problem(line, "", "The record that starts here is malformed: " + cause + ".");
    }
    return unreadable(file, failure);
  }

  static InvalidInputException unreadable(ListedFile file, IOException cause) {
    return new InvalidInputException(
        cause instanceof CharacterCodingException
            ? file + " is not UTF-8 text. Save it as UTF-8."
            : "Cannot read " + file + ": " + cause,
        cause);
  }

  @Override
  public void close() throws IOException {
    records.close();
  }
}
