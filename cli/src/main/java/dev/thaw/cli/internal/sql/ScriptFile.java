package dev.thaw.cli.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.thaw.error.InvalidInputException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Reads a script whole, so that a wrong encoding stops it before any statement has run. */
public final class ScriptFile {
  private static final Pattern BARE_LINE_FEED = Pattern.compile("(?<!\r)\n");

  private ScriptFile() {}

  public static String read(Path file) {
    byte[] bytes;
    try {
      bytes = Files.readAllBytes(file);
    } catch (IOException e) {
      String cause =
          !Files.exists(file)
              ? "it does not exist"
              : Files.isDirectory(file) ? "it is a folder" : e.toString();
      throw new InvalidInputException("Cannot read the script " + file + ": " + cause + ".", e);
    }
    String mark = HexFormat.of().formatHex(bytes, 0, Math.min(2, bytes.length));
    Charset charset = mark.equals("fffe") || mark.equals("feff") ? StandardCharsets.UTF_16 : UTF_8;
    ByteBuffer buffer = ByteBuffer.wrap(bytes);
    try {
      String text = charset.newDecoder().decode(buffer).toString();
      // A string that spans lines is to be the same wherever the script was saved.
      return BARE_LINE_FEED.matcher(text).find() ? text : text.replace("\r\n", "\n");
    } catch (CharacterCodingException e) {
      long line = 1 + IntStream.range(0, buffer.position()).filter(i -> bytes[i] == '\n').count();
      throw new InvalidInputException(
          "The script "
              + file
              + " is not "
              + charset
              + " text, at line "
              + line
              + ". Save it as UTF-8.",
          e);
    }
  }
}
