package dev.thaw.cli.internal.output;

import java.time.Duration;
import java.util.HexFormat;
import java.util.Locale;
import org.apache.commons.lang3.StringUtils;
import org.jline.utils.WCWidth;

/** Formats text for a terminal. */
public final class Text {
  private Text() {}

  /** Escapes the characters that would move the cursor, or recolour or reorder the text. */
  public static String withoutControls(String text) {
    StringBuilder safe = new StringBuilder(text.length());
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      switch (c) {
        case '\n' -> safe.append("\\n");
        case '\r' -> safe.append("\\r");
        case '\t' -> safe.append("\\t");
        default -> {
          if (Character.isISOControl(c)
              || (c >= 0x2028 && c <= 0x202e)
              || (c >= 0x2066 && c <= 0x2069)) {
            safe.append("\\u").append(HexFormat.of().toHexDigits(c));
          } else {
            safe.append(c);
          }
        }
      }
    }
    return safe.toString();
  }

  /** A column's name without its letter case, spaces, hyphens and underscores. */
  public static String looseName(String name) {
    // Concatenated files can have a byte order mark before the second header.
    return StringUtils.replaceChars(name, " \t_-\uFEFF", "").toLowerCase(Locale.ROOT);
  }

  /** Such as "1 row" or "1,200 rows". */
  public static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  public static String bytes(long count) {
    int power = Math.max(0, Long.SIZE - 1 - Long.numberOfLeadingZeros(count)) / 10;
    return power == 0
        ? count + " B"
        : String.format(
            Locale.ROOT, "%.1f %ciB", count / Math.pow(1024, power), "KMGTPE".charAt(power - 1));
  }

  /** Formats a duration in its two largest units. */
  public static String duration(Duration time) {
    if (time.toDays() > 0) {
      return time.toDays() + " d " + time.toHoursPart() + " h";
    } else if (time.toHours() > 0) {
      return time.toHours() + " h " + time.toMinutesPart() + " min";
    }
    return (time.toMinutes() > 0 ? time.toMinutes() + " min " : "") + time.toSecondsPart() + " s";
  }

  /** The width in terminal cells: two for East Asian characters and emoji, none for accents. */
  static int width(String text) {
    return text.codePoints().map(c -> c < 0x300 ? 1 : Math.max(0, WCWidth.wcwidth(c))).sum();
  }
}
