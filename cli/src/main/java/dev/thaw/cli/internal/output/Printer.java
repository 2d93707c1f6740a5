package dev.thaw.cli.internal.output;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.thaw.row.ChangeKind;

/** Prints the rows of one result, in bounded memory. */
public interface Printer {
  /** Takes a row as its values by column name, in column order. */
  void print(ChangeKind kind, ObjectNode row);

  /** Makes every row so far visible. More may follow. */
  void flush();
}
