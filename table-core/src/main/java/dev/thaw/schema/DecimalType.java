package dev.thaw.schema;

import dev.thaw.error.InvalidInputException;

/** A fixed-point number of at most 38 digits. */
public record DecimalType(int precision, int scale) implements Type {
  public DecimalType {
    if (precision < 1 || precision > 38) {
      throw new InvalidInputException("A decimal has 1 to 38 digits, not " + precision + ".");
    }
  }

  @Override
  public Kind kind() {
    return Kind.DECIMAL;
  }

  @Override
  public String toString() {
    return "decimal(" + precision + ", " + scale + ")";
  }
}
