package dev.thaw.cli.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * The terminal that standard output and standard error share, if there is one. It colours text, and
 * keeps a status below everything that is printed.
 */
public final class Screen {
  /** A colour or emphasis. */
  public enum Style {
    BOLD(1),
    DIM(2),
    RED(31),
    GREEN(32),
    YELLOW(33);

    private final int code;

    Style(int code) {
      this.code = code;
    }
  }

  /** The absence of a terminal, when the output is a file or a pipe. */
  public static final Screen NONE = new Screen(OutputStream.nullOutputStream(), false);

  private static final String CONTROL = "\u001b[";

  private final OutputStream terminal;
  private final boolean coloured;
  private int statusLines;
  private boolean atLineStart = true;

  public Screen(OutputStream terminal, boolean coloured) {
    this.terminal = terminal;
    this.coloured = coloured;
  }

  public boolean exists() {
    return this != NONE;
  }

  public boolean isColoured() {
    return coloured;
  }

  public String styled(Style ink, String text) {
    return coloured ? CONTROL + ink.code + "m" + text + CONTROL + "0m" : text;
  }

  /** Replaces the status, which must fit the screen's height. Its lines are cut at the edge. */
  public synchronized void showStatus(List<String> lines) {
    if (!atLineStart || (lines.isEmpty() && statusLines == 0)) {
      return;
    }
    String up = statusLines > 1 ? CONTROL + (statusLines - 1) + "A" : "";
    String unwrapped = CONTROL + "?7l" + String.join("\n", lines) + CONTROL + "?7h";
    // Print a space first: tmux treats an erase from the top left corner as a new screen.
    String erase = " " + CONTROL + "J\r";
    statusLines = lines.size();
    try {
      terminal.write(("\r" + up + erase + unwrapped).getBytes(UTF_8));
      terminal.flush();
    } catch (IOException e) {
      // The terminal is closed. Printing the next result or error will report that.
    }
  }

  /** Wraps a stream to this terminal, so that each write first erases the status. */
  public OutputStream share(OutputStream stream) {
    if (!exists()) {
      return stream;
    }
    return new FilterOutputStream(stream) {
      @Override
      public void write(int value) throws IOException {
        write(new byte[] {(byte) value}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int start, int length) throws IOException {
        synchronized (Screen.this) {
          showStatus(List.of());
          stream.write(bytes, start, length);
          atLineStart = length == 0 ? atLineStart : bytes[start + length - 1] == '\n';
        }
      }
    };
  }
}
