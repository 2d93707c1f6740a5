package dev.thaw.cli.internal.input.format;

import dev.thaw.cli.internal.input.ListedFile;
import java.io.IOException;
import java.io.Reader;

/**
 * CSV text whose escape character is a backslash. The parser drops the backslash of any escape that
 * it does not know, so this marks each {@code \N} and refuses other letters and digits.
 */
final class BackslashReader extends Reader {
  /** Half of a surrogate pair, which decoded text never has alone. */
  private static final char MARK = '\uDC00';

  private final ListedFile file;
  private final Reader text;
  private boolean isEscaped;
  private long line = 1;

  BackslashReader(ListedFile file, Reader text) {
    this.file = file;
    this.text = text;
  }

  /** A parsed field without marks. {@code \N} stays if it is the whole field, and else is N. */
  static String decoded(String field) {
    if (field.indexOf(MARK) < 0) {
      return field;
    } else if (field.length() == 1) {
      return "\\N";
    }
    int[] letters = field.codePoints().map(c -> c == MARK ? 'N' : c).toArray();
    return new String(letters, 0, letters.length);
  }

  @Override
  public int read(char[] buffer, int offset, int length) throws IOException {
    int count = text.read(buffer, offset, length);
    for (int i = offset; i < offset + count; i++) {
      char c = buffer[i];
      if (isEscaped && c == 'N') {
        buffer[i] = MARK;
      } else if (isEscaped && Character.isLetterOrDigit(c) && "0nrt".indexOf(c) < 0) {
        throw file.problem(
            line,
            "",
            "'\\" + c + "' is no known escape. Double the backslash, or leave out --escape.");
      }
      line += c == '\n' ? 1 : 0;
      isEscaped = !isEscaped && c == '\\';
    }
    return count;
  }

  @Override
  public void close() throws IOException {
    text.close();
  }
}
