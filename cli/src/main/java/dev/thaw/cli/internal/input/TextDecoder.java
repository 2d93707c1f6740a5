package dev.thaw.cli.internal.input;

import static org.apache.commons.io.ByteOrderMark.UTF_16BE;
import static org.apache.commons.io.ByteOrderMark.UTF_16LE;
import static org.apache.commons.io.ByteOrderMark.UTF_32BE;
import static org.apache.commons.io.ByteOrderMark.UTF_32LE;
import static org.apache.commons.io.ByteOrderMark.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import org.apache.commons.io.Charsets;
import org.apache.commons.io.input.BOMInputStream;

/** Turns the bytes of scripts and data files into text. */
public final class TextDecoder {
  private TextDecoder() {}

  /**
   * Reads UTF-8, or the encoding that a byte order mark names. On invalid bytes, the reader throws
   * a {@link java.nio.charset.CharacterCodingException}.
   */
  public static Reader open(InputStream bytes) throws IOException {
    return open(bytes, StandardCharsets.UTF_8);
  }

  /** As above, with another encoding for text that has no byte order mark. */
  static Reader open(InputStream bytes, Charset encoding) throws IOException {
    BOMInputStream in =
        BOMInputStream.builder()
            .setInputStream(bytes)
            .setByteOrderMarks(UTF_8, UTF_16LE, UTF_16BE, UTF_32LE, UTF_32BE)
            .get();
    return new InputStreamReader(
        in, Charsets.toCharset(in.getBOMCharsetName(), encoding).newDecoder());
  }
}
