package dev.thaw.cli.internal.output;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.Locale;

/** Standard output in UTF-8. Unlike {@code System.out}, it does not hide a failed write. */
public final class Output {
  /** The reader has closed the pipe, as {@code head} does once it has enough lines. */
  public static final class ClosedException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    ClosedException(IOException cause) {
      super(cause);
    }
  }

  private final Writer writer;

  private final Screen screen;

  public Output(OutputStream stream) {
    this(stream, Screen.NONE);
  }

  public Output(OutputStream stream, Screen screen) {
    this.writer = new BufferedWriter(new OutputStreamWriter(screen.share(stream), UTF_8), 1 << 16);
    this.screen = screen;
  }

  public Screen screen() {
    return screen;
  }

  public void line(String text) {
    write(text);
    write("\n");
  }

  public void write(String text) {
    try {
      writer.write(text);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  public void flush() {
    try {
      writer.flush();
    } catch (IOException e) {
      throw failure(e);
    }
  }

  private static RuntimeException failure(IOException e) {
    // Java exposes only the system's error text. Nearly every translation of it has "pipe".
    return String.valueOf(e.getMessage()).toLowerCase(Locale.ROOT).contains("pipe")
        ? new ClosedException(e)
        : new UncheckedIOException("Cannot write the output: " + e.getMessage(), e);
  }
}
