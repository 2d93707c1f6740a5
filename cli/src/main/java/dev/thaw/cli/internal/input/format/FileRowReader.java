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

  /** One format's part of the work. */
  interface Parser extends Closeable {
    /** Null at the end. After a {@link BadValue}, the next call goes on with the next record. */
    @Nullable RowData next() throws IOException;

    /** Where the record that was read last starts. */
    long line();

    default long time() {
      return NO_TIME;
    }

    default JsonNode values() {
      return MissingNode.getInstance();
    }
  }

  private final ListedFile file;
  private final Parser parser;
  private final boolean skipsBadRows;

  FileRowReader(ListedFile file, Parser parser, boolean skipsBadRows) {
    this.file = file;
    this.parser = parser;
    this.skipsBadRows = skipsBadRows;
  }

  /** Null at the end of the file. */
  public @Nullable RowData next() {
    while (true) {
      try {
        return parser.next();
      } catch (BadValue e) {
        if (!skipsBadRows) {
          throw file.problem(parser.line(), e.column(), e.problem());
        }
      } catch (JsonProcessingException e) {
        // What follows in brackets is Jackson's view of the position, or advice on its settings.
        String cause =
            e.getOriginalMessage().replaceFirst("(?s)( \\(start marker|: enable `).*", "");
        throw file.problem(
            parser.line(), "", "The record that starts here is malformed: " + cause + ".");
      } catch (IOException e) {
        throw unreadable(file, e);
      }
    }
  }

  /** The line on which the last row starts, from 1. */
  public long line() {
    return parser.line();
  }

  /** When the last change was made, in milliseconds since 1970, or {@link #NO_TIME}. */
  public long time() {
    return parser.time();
  }

  /** For a Debezium event, the last row as the file has it, with every field. */
  JsonNode values() {
    return parser.values();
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
    parser.close();
  }
}
