package dev.thaw.cli.internal.sql;

import dev.thaw.cli.internal.input.TextDecoder;
import dev.thaw.error.InvalidInputException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.apache.commons.io.IOUtils;
import org.apache.commons.lang3.StringUtils;

/** Reads a whole script at once, so that an encoding error stops it before any statement runs. */
public final class ScriptFile {
  private static final Pattern BARE_LINE_FEED = Pattern.compile("(?<!\r)\n");

  private ScriptFile() {}

  public static String read(Path file) {
    char[] buffer = {};
    try {
      byte[] bytes = Files.readAllBytes(file);
      buffer = new char[bytes.length];
      int length = IOUtils.read(TextDecoder.open(new ByteArrayInputStream(bytes)), buffer);
      String text = new String(buffer, 0, length);
      // StatementReader cannot tell how lines end if the only line breaks are inside strings.
      return BARE_LINE_FEED.matcher(text).find() ? text : text.replace("\r\n", "\n");
    } catch (CharacterCodingException e) {
      // The buffer holds the text before the invalid bytes.
      int line = 1 + StringUtils.countMatches(new String(buffer), '\n');
      throw new InvalidInputException(
          "The script " + file + " is not UTF-8 text, at line " + line + ". Save it as UTF-8.", e);
    } catch (IOException e) {
      String cause =
          !Files.exists(file)
              ? "it does not exist"
              : Files.isDirectory(file) ? "it is a folder" : e.toString();
      throw new InvalidInputException("Cannot read the script " + file + ": " + cause + ".", e);
    }
  }
}
