package dev.thaw.cli.internal.input.value;

import dev.thaw.schema.Type;
import dev.thaw.schema.Types;
import java.math.BigDecimal;
import java.math.MathContext;

/**
 * What a type needs to hold some numbers unchanged.
 *
 * @param whole the most digits before the decimal point
 * @param scale the most digits after it
 * @param leastScale the fewest digits after it
 * @param isFloating whether one has an exponent, as programs print floating-point numbers
 * @param isFinite false if one is NaN or infinite
 */
record Digits(
    long whole,
    long scale,
    long leastScale,
    boolean fitsLong,
    boolean fitsDouble,
    boolean isFloating,
    boolean isFinite) {
  static final Digits NONE = new Digits(0, 0, Long.MAX_VALUE, true, true, false, true);
  static final Digits NOT_FINITE = new Digits(0, 0, Long.MAX_VALUE, false, true, true, false);

  private static final int LONG_DIGITS = 18;
  private static final int DOUBLE_DIGITS = 15;
  private static final int DOUBLE_EXPONENT = 300;
  private static final int DECIMAL_DIGITS = 38;

  /** A decimal column leaves room for numbers with this many more digits, where it can. */
  private static final int SPARE_DIGITS = 6;

  /** {@code text} is a number as Java reads it. */
  static Digits of(String text) {
    BigDecimal number = new BigDecimal(text);
    long whole = Math.max(0, (long) number.precision() - number.scale());
    boolean fitsLong =
        number.scale() <= 0
            && (whole <= LONG_DIGITS
                || (whole == LONG_DIGITS + 1 && number.toBigInteger().bitLength() < Long.SIZE));
    boolean hasExponent = text.indexOf('e') >= 0 || text.indexOf('E') >= 0;
    long scale = Math.max(0, number.scale());
    return new Digits(whole, scale, scale, fitsLong, fitsDouble(number), hasExponent, true);
  }

  /** Whether the nearest double gives the number back, to as many digits as it has. */
  private static boolean fitsDouble(BigDecimal number) {
    if (number.precision() <= DOUBLE_DIGITS
        && Math.abs((long) number.scale()) < DOUBLE_EXPONENT - DOUBLE_DIGITS) {
      return true;
    }
    double nearest = number.doubleValue();
    return Double.isFinite(nearest)
        && (BigDecimal.valueOf(nearest).compareTo(number) == 0
            || new BigDecimal(nearest, new MathContext(number.precision())).compareTo(number) == 0);
  }

  Digits and(Digits other) {
    return new Digits(
        Math.max(whole, other.whole),
        Math.max(scale, other.scale),
        Math.min(leastScale, other.leastScale),
        fitsLong && other.fitsLong,
        fitsDouble && other.fitsDouble,
        isFloating || other.isFloating,
        isFinite && other.isFinite);
  }

  /** Text, if no type of number holds them all. */
  Type type() {
    if (isFloating && fitsDouble) {
      return Types.DOUBLE;
    } else if (fitsLong) {
      return Types.LONG;
    } else if (isFinite && whole + scale <= DECIMAL_DIGITS) {
      boolean isShort = whole + scale + SPARE_DIGITS <= LONG_DIGITS;
      return Types.decimal(isShort ? LONG_DIGITS : DECIMAL_DIGITS, (int) scale);
    }
    return fitsDouble ? Types.DOUBLE : Types.STRING;
  }
}
