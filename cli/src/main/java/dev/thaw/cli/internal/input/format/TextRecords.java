package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.input.ListedFile;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.error.InvalidInputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The records of a text file: it opens the file, counts what is read, and locates failures. */
abstract class TextRecords implements NamedRecords {
  final ListedFile file;
  private final Charset encoding;
  private @Nullable BufferedReader text;
  private long bytesRead;

  TextRecords(ListedFile file, Charset encoding) {
    this.file = file;
    this.encoding = encoding;
  }

  /** Reads what comes before the first row. */
  abstract void start(BufferedReader text) throws IOException;

  abstract @Nullable ObjectNode read() throws IOException;

  final void open() {
    try {
      text = file.openText(encoding, count -> bytesRead += Math.max(0, count));
      start(text);
    } catch (IOException | RuntimeException e) {
      IOUtils.closeQuietly(text);
      throw explained(e);
    }
  }

  @Override
  public final @Nullable ObjectNode next() {
    try {
      return read();
    } catch (IOException | BadValue e) {
      throw explained(e);
    }
  }

  private RuntimeException explained(Exception failure) {
    if (failure instanceof CharacterCodingException) {
      return new InvalidInputException(
          "%s is not %s text. Give its encoding, as in --encoding windows-1252."
              .formatted(file, encoding),
          failure);
    } else if (failure instanceof IOException unreadable) {
      return FileRowReader.failure(file, line(), unreadable);
    }
    return failure instanceof BadValue bad ? problem(bad) : (RuntimeException) failure;
  }

  @Override
  public final InvalidInputException problem(BadValue problem) {
    return file.problem(line(), problem.column(), problem.problem());
  }

  @Override
  public final double done() {
    return (double) bytesRead / file.size();
  }

  @Override
  public final void close() throws IOException {
    IOUtils.close(text);
  }
}
