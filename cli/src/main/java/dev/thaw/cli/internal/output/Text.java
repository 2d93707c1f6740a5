package dev.thaw.cli.internal.output;

import java.util.HexFormat;

/** Text as a terminal shows it. */
public final class Text {
  private Text() {}

  /**
   * Spells out the characters that would move the cursor, recolour or reorder a terminal's text.
   */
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

  /** The cells that a text takes: two for East Asian characters and emoji, none for accents. */
  static int width(String text) {
    return text.codePoints().map(Text::width).sum();
  }

  private static int width(int c) {
    if (c < 0x300) {
      return 1;
    }
    int type = Character.getType(c);
    if (type == Character.NON_SPACING_MARK
        || type == Character.ENCLOSING_MARK
        || type == Character.FORMAT) {
      return 0;
    }
    boolean wide =
        Character.isIdeographic(c)
            || (c >= 0x2e80 && c <= 0x33ff)
            || (c >= 0xac00 && c <= 0xd7a3)
            || (c >= 0xff01 && c <= 0xff60)
            || (c >= 0x1f300 && c <= 0x1faff);
    return wide ? 2 : 1;
  }
}
