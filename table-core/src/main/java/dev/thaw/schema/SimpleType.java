package dev.thaw.schema;

import dev.thaw.error.InvalidInputException;
import java.util.Locale;

/** A primitive type without parameters. */
public record SimpleType(Type.Kind kind) implements Type {
  public SimpleType {
    switch (kind) {
      case DECIMAL, FIXED, STRUCT, LIST, MAP, OPAQUE ->
          throw new InvalidInputException(
              "Type " + kind + " takes parameters. Build it with Types.");
      default -> {}
    }
  }

  @Override
  public String toString() {
    return kind.name().toLowerCase(Locale.ROOT);
  }
}
