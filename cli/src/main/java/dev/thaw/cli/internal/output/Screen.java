package dev.thaw.cli.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/**
 * The terminal that standard output and standard error share, if there is one: its colours, and a
 * status that stays below whatever is printed.
 */
public final class Screen {
  /** A way to make text stand out. */
  public enum Ink {
    BOLD(1),
    DIM(2),
    RED(31),
    GREEN(32),
    YELLOW(33);

    private final int code;

    Ink(int code) {
      this.code = code;
    }
  }

  /** For a file or a pipe. */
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

  public String paint(Ink ink, String text) {
    return coloured ? CONTROL + ink.code + "m" + text + CONTROL + "0m" : text;
  }

  /** Replaces the status, which must fit the screen's height. Its lines are cut at the edge. */
  public synchronized void showStatus(List<String> lines) {
    if (!atLineStart || (lines.isEmpty() && statusLines == 0)) {
      return;
    }
    String up = statusLines > 1 ? CONTROL + (statusLines - 1) + "A" : "";
    String unwrapped = CONTROL + "?7l" + String.join("\n", lines) + CONTROL + "?7h";
    // From the top left corner, tmux would take the erasure for a new screen and save the old one.
    String erase = " " + CONTROL + "J\r";
    statusLines = lines.size();
    try {
      terminal.write(("\r" + up + erase + unwrapped).getBytes(UTF_8));
      terminal.flush();
    } catch (IOException e) {
      // The terminal has gone, which the next result or error will report.
    }
  }

  /** A stream to this terminal, whose writes take the status away first. */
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
