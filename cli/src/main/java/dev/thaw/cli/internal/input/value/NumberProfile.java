package dev.thaw.cli.internal.input.value;

import com.fasterxml.jackson.databind.JsonNode;
import dev.thaw.cli.internal.input.ListedFile;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** The numbers of one column in one file, read both with a decimal point and a decimal comma. */
final class NumberProfile {
  private static final int MAX_LENGTH = 400;
  private static final Pattern PLAIN =
      Pattern.compile("[+-]?(\\d+(\\.\\d+)?|\\.\\d+)([eE][+-]?\\d{1,4})?");

  /** As a number it would lose a plus sign or a leading zero. */
  private static final Pattern CODE = Pattern.compile("\\+|-?0\\d");

  /** Such as 12E3, which may be an article's number. */
  private static final Pattern BARE_EXPONENT = Pattern.compile("\\d+[eE]\\d+");

  private static final Pattern LONG_EXPONENT = Pattern.compile("[eE][+-]?\\d{5}");

  /** The numbers under one decimal separator. */
  private static final class Reading {
    private Digits digits = Digits.NONE;
    private boolean fits = true;
    private boolean isGrouped;

    void add(String text, boolean matches, String separator) {
      fits &= matches;
      if (fits) {
        String plain = NumberConverter.withoutSeparators(text, separator);
        isGrouped |= plain.length() < text.length();
        digits = digits.and(Digits.of(plain));
      }
    }

    boolean hasFraction() {
      return digits.scale() > 0;
    }
  }

  private final Reading point = new Reading();
  private final Reading comma = new Reading();
  private boolean hasFinite;
  private boolean hasCode;
  private boolean hasBareExponent;

  // The first number with a point or a comma.
  private @Nullable String example;
  private long exampleLine;

  /** Adds a CSV field. Returns false if it is no number. */
  boolean add(String text, long line) {
    if (text.length() > MAX_LENGTH) {
      return false;
    } else if (!text.isEmpty() && StringUtils.containsOnly(text, "0123456789")) {
      hasCode |= text.length() > 1 && text.charAt(0) == '0';
      addToBoth(Digits.of(text));
      hasFinite = true;
      return true;
    }
    boolean isPoint =
        PLAIN.matcher(text).matches() || NumberConverter.POINT_DECIMAL.matcher(text).matches();
    boolean isComma =
        (comma.fits || !isPoint)
            && NumberConverter.COMMA_DECIMAL.matcher(text).matches()
            && !LONG_EXPONENT.matcher(text).find();
    if (!isPoint && !isComma) {
      boolean isNotFinite = NumberConverter.NOT_FINITE.matcher(text).matches();
      addToBoth(isNotFinite ? Digits.NOT_FINITE : Digits.NONE);
      return isNotFinite;
    }
    point.add(text, isPoint, ".");
    comma.add(text, isComma, ",");
    hasFinite = true;
    hasCode |= CODE.matcher(text).lookingAt();
    hasBareExponent |= BARE_EXPONENT.matcher(text).matches();
    if (example == null && StringUtils.containsAny(text, '.', ',')) {
      example = text;
      exampleLine = line;
    }
    return true;
  }

  /** Adds a number of JSON, whose syntax leaves no doubt. */
  void addJson(JsonNode number) {
    addToBoth(Digits.of(number.asText()));
    hasFinite = true;
  }

  private void addToBoth(Digits digits) {
    point.digits = point.digits.and(digits);
    comma.digits = comma.digits.and(digits);
  }

  boolean hasLeadingZeroOrPlus() {
    return hasCode;
  }

  /** Whether the values are better kept as text, although each may be read as a number. */
  boolean areCodes() {
    // Telephone numbers and IP addresses have groups of digits too, but no fraction.
    boolean hasOnlyGroups =
        point.fits ? point.isGrouped && example == null : !comma.fits || !comma.hasFraction();
    return hasCode || !hasFinite || hasOnlyGroups || (hasBareExponent && example == null);
  }

  /**
   * The decimal separator that these numbers show, or null.
   *
   * @param delimiter unless it is a semicolon, 1,5 is as likely a list
   */
  @Nullable String shownSeparator(char delimiter) {
    if (point.fits == comma.fits) {
      return null;
    } else if (point.fits) {
      return point.hasFraction() || !point.isGrouped ? "." : null;
    }
    return comma.hasFraction() && (delimiter == ';' || comma.isGrouped) ? "," : null;
  }

  /**
   * The decimal separator by which to read the numbers, or null for numbers as Java reads them.
   *
   * @param ofFile the one that the file's other columns show
   * @param isNumeric whether the column is known to hold numbers
   * @throws InvalidInputException if they can be read in two ways
   */
  @Nullable String separator(
      @Nullable String ofFile, char delimiter, boolean isNumeric, ListedFile file, String column) {
    String shown = shownSeparator(delimiter);
    if (shown != null || (!point.fits && !comma.fits)) {
      return shown;
    } else if (example == null) {
      return point.isGrouped ? "." : null;
    } else if (point.fits != comma.fits) {
      String only = point.fits ? "." : ",";
      if (isNumeric || only.equals(ofFile)) {
        return only;
      }
    } else if (ofFile != null || (!point.isGrouped && delimiter != ';')) {
      return ofFile;
    }
    throw file.problem(
        exampleLine,
        column,
        BadValue.shown(example)
            + " can be read in more than one way. Add --decimal-separator ',' for numbers like"
            + " 1.234,5, or '.' for numbers like 1,234.5."
            + (isNumeric ? "" : " To keep the text, add --type COLUMN=string."));
  }

  /** Null if some are no numbers with this decimal separator. */
  @Nullable Digits digits(@Nullable String separator) {
    Reading reading = ",".equals(separator) ? comma : point;
    return reading.fits ? reading.digits : null;
  }
}
