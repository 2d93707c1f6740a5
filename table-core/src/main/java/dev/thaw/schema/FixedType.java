package dev.thaw.schema;

import dev.thaw.error.InvalidInputException;

/** A byte string of a fixed length. */
public record FixedType(int length) implements Type {
  public FixedType {
    if (length < 1) {
      throw new InvalidInputException("A fixed type has at least one byte, not " + length + ".");
    }
  }

  @Override
  public Kind kind() {
    return Kind.FIXED;
  }

  @Override
  public String toString() {
    return "fixed[" + length + "]";
  }
}
