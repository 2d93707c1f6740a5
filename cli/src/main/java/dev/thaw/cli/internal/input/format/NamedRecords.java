package dev.thaw.cli.internal.input.format;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.cli.internal.input.value.BadValue;
import dev.thaw.error.InvalidInputException;
import java.io.Closeable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a file for {@code thaw load}, each as its values by the file's own column names. */
public interface NamedRecords extends Closeable {
  /** The columns that the file declares ahead of its rows, if its format does. */
  List<String> names();

  /** Returns null at the end. Every failure names the file. */
  @Nullable ObjectNode next();

  /** The line on which the last row starts or, in a file without lines, its number. */
  long line();

  /** Locates a problem of the last row. */
  InvalidInputException problem(BadValue problem);

  /** How much of the file has been read, from 0 to 1. */
  double done();
}
